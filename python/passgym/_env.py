import copy
import json
import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, Self

import gymnasium
import numpy as np
from numpy.typing import NDArray

from passgym import _core
from passgym._arguments import (
    Actions,
    FastMath,
    Flags,
    Paths,
    Plan,
    StrPath,
    as_actions,
    as_flags,
    as_liberties,
    as_limits,
    as_list,
    as_plan_text,
    as_seed,
)
from passgym._errors import InputError, warn_about
from passgym._ir_diff import ir_diff
from passgym._spaces import Unbounded, space_of

StepResult = tuple[Any, float, bool, bool, dict[str, Any]]

_PICKLE_VERSION = 4


class _Blobs(Unbounded):
    """The space of text and bytes in pickles of versions 1 and 2."""

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state, _kind="text" if state["_kind"] is str else "bytes")


class PassEnv(gymnasium.Env[Any, Any]):
    """Applies LLVM passes to a program, one action at a time. See docs/python.md."""

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    _task = _core.Task.PASSES
    _sites: tuple[int | None, bool] = (None, False)  # max_sites and every_function.
    _repeats = _core.DEFAULT_REPEATS  # For pickles before version 4.

    def __init__(
        self,
        *,
        objective: str = "size",
        dataset: Paths = _core.DEFAULT_DATASET,
        flags: Flags = (),
        actions: Actions = "default",
        observation: str | Sequence[str] = "default",
        horizon: int | None = None,
        start: str | None = None,
        reward: str = "step",
        repeats: int = _core.DEFAULT_REPEATS,
        specialize: bool = True,
        fast_math: FastMath = False,
        tolerance: float | None = None,
        plugins: Paths = (),
        cache_mb: int = _core.DEFAULT_CACHE_MB,
        memory_mb: int = _core.DEFAULT_MEMORY_MB,
        timeout: float = _core.DEFAULT_TIMEOUT,
        max_growth: float = _core.DEFAULT_MAX_GROWTH,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"unknown render mode {render_mode!r}; use ansi or human")
        self.render_mode = render_mode
        # The engine draws programs itself, and is seeded anew when np_random is replaced.
        self._seeded_by: np.random.Generator | None = None
        self._flags = as_flags(flags)
        seen = as_list(observation)
        self._rules = (
            objective,
            as_list(dataset),
            self._flags,
            seen,
            None if horizon is None else operator.index(horizon),
            start,
            reward,
        )
        self._repeats = operator.index(repeats)
        self._liberties = as_liberties(specialize, fast_math, tolerance)
        self._service = as_limits(plugins, cache_mb, memory_mb, timeout, max_growth)
        self._native: _core.Environment | None = self._create(as_actions(actions))
        # Spelled out, so that a pickle depends on no file and on no release's built-in sets.
        self._actions = self._native.actions()
        self._set_spaces()

    def _set_spaces(self) -> None:
        self.action_names: tuple[str, ...] = tuple(self._engine.action_names())
        self.horizon = self._engine.horizon()
        self._rows = self._engine.rows()
        count = len(self.action_names)
        self.action_space = (
            gymnasium.spaces.MultiDiscrete([count] * self._rows)
            if self._rows > 1
            else gymnasium.spaces.Discrete(count)
        )
        kind, labels = self._describe(self._rules[3])
        self.observation_space = space_of(kind, len(labels))

    def _describe(self, names: list[str]) -> tuple[str, list[str]]:
        return _core.describe_observation(names, self.action_names, self._task, self._rows)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts an episode on `options["program"]`, or else on a draw from the dataset."""
        observation, info, notes = self._engine.reset(*self._prepare_reset(seed, options))
        warn_about(info["program"], notes)
        return observation, info

    def _prepare_reset(
        self, seed: int | None, options: dict[str, Any] | None
    ) -> tuple[int | None, bytes | None, list[str], str | None]:
        """Seeds `np_random`, and returns the arguments of the engine's reset."""
        rest = dict(options or {})
        program = rest.pop("program", None)
        flags = as_flags(rest.pop("flags", ())) if program is not None else []
        plan = rest.pop("plan", None)
        if rest:
            raise InputError(f"reset takes a 'program', its 'flags' and a 'plan', not {list(rest)}")
        super().reset(seed=None if seed is None else operator.index(seed))
        if seed is None and self._seeded_by is not self.np_random:
            seed = int(self.np_random.integers(2**63))
        self._seeded_by = self.np_random
        return (
            None if seed is None else as_seed(seed),
            None if program is None else os.fsencode(program),
            self._flags + flags,
            None if plan is None else as_plan_text(plan),
        )

    def step(self, action: Any) -> StepResult:
        return self.multistep((action,))

    def multistep(self, actions: Iterable[Any]) -> StepResult:
        """Takes the actions in one call, with one observation and one reward."""
        if self._rows > 1:
            rows = np.asarray(list(actions))
            if rows.shape[1:] != (self._rows,):
                raise InputError(f"a step takes {self._rows} actions, one for each row")
            actions = rows.flat
        result = self._engine.step([operator.index(action) for action in actions])
        if self.render_mode == "human":
            self.render()
        return result

    def render(self) -> Any:
        """What the last step did to the IR, as a diff. Mode "human" prints it after each step."""
        diff = ir_diff(self._engine.earlier_ir(), self.observe("ir"))
        return print(diff, end="") if self.render_mode == "human" else diff

    def observe(self, name: str | Sequence[str]) -> Any:
        """Any of `passgym.OBSERVATIONS`, or several vectors joined."""
        return self._engine.observe(as_list(name))

    def labels(self, name: str | Sequence[str]) -> list[str]:
        """The names of the entries of `observe(name)`."""
        return self._describe(as_list(name))[1]

    def action_masks(self) -> NDArray[np.bool_]:
        """False for an action that is illegal, or has done nothing since the IR last changed."""
        return self._engine.action_masks()

    @property
    def pipeline(self) -> str:
        """The steps so far, for `opt -passes` or `passgym apply --passes`."""
        return self._engine.pipeline()

    @property
    def plan(self) -> Plan:
        """The plan so far, for `passgym.apply`."""
        return dict(json.loads(self._engine.plan()))

    @property
    def compiles(self) -> int:
        """How many states or plans have been priced since the reset, here and in all forks."""
        return self._engine.compiles()

    def cost(self) -> float:
        return self._engine.cost()

    def baseline_cost(self) -> float:
        """The cost with plain `clang -Oz`, or `-O3` for speed."""
        return self._engine.baseline_cost()

    def check(self) -> bool:
        """Runs the state and raises CompilerError unless it does what the baseline does.

        Returns False if the program cannot be run.
        """
        return self._engine.check()

    def write(self, path: StrPath) -> None:
        """Checks the current state, and writes it as .o, .s, .ll or .bc, or as a linked file."""
        self._engine.write(path, "")

    def fork(self) -> Self:
        """An independent copy in the same state, which shares this one's service and cache."""
        return self._copy_around(self._engine.fork())

    def _copy_around(self, engine: _core.Environment) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=engine)
        twin.action_space = copy.deepcopy(self.action_space)
        twin._np_random, twin._seeded_by = copy.deepcopy((self._np_random, self._seeded_by))
        return twin

    def close(self) -> None:
        """Ends the episode, and the service unless a fork still uses it."""
        self._native = self._seeded_by = None

    def __getstate__(self) -> dict[str, Any]:
        saved = None if self._native is None else self._native.save()
        return {**vars(self), "_native": saved, "_pickle_version": _PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version, saved = state.pop("_pickle_version"), state["_native"]
        if version == 1:
            state["_liberties"] = as_liberties(True, False, None)
        elif version > _PICKLE_VERSION:
            raise InputError(f"this pickle has format version {version}; upgrade passgym")
        if version < _PICKLE_VERSION:
            state |= {"_rows": 1, "horizon": state["_rules"][4]}
        vars(self).update(state, _native=None)
        if self._task is _core.Task.PLAN:
            self._set_spaces()  # The table of decisions may have grown.
        if saved is not None:
            self._engine.restore(*saved)

    @property
    def _engine(self) -> _core.Environment:
        """Made anew after `close`, so that a closed environment can be reset."""
        if self._native is None:
            entries = [_core.ActionEntry([passes], name) for name, passes in self._actions]
            self._native = self._create(entries)
        return self._native

    def _create(self, actions: list[_core.ActionEntry]) -> _core.Environment:
        service = _core.ServiceOptions(*self._service)
        liberties = _core.Liberties(*self._liberties)
        more = self._task, self._repeats, *self._sites
        return _core.Environment(actions, service, *self._rules, liberties, *more)

    def _job_options(self) -> _core.JobOptions:
        """What compiles a plan as this environment does. The program is left empty."""
        service, liberties = _core.ServiceOptions(*self._service), _core.Liberties(*self._liberties)
        return _core.JobOptions(b"", self._flags, self._rules[0], None, service, liberties)
