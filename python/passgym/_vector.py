import operator
import os
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from passgym import _core
from passgym._env import PassEnv
from passgym._errors import InputError, PassgymError, warn_about

_Batch = tuple[Any, Any, Any, Any, dict[str, Any]]


def _without_notes(results: tuple[Any, ...]) -> _Batch:
    observations, rewards, terminated, truncated, infos, notes = results
    for name, texts in notes:
        warn_about(name, texts)
    return observations, rewards, terminated, truncated, infos


class PassVectorEnv(VectorEnv[Any, Any, Any]):
    """Many `PassEnv`s that step at once, with the GIL released. See docs/vector.md."""

    _single = PassEnv

    def __init__(
        self,
        num_envs: int = 1,
        *,
        num_workers: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        """`options` are those of `PassEnv`. No checker runs, whatever `disable_env_checker` is."""
        try:
            mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(mode.value for mode in AutoresetMode)
            raise InputError(f"unknown autoreset mode {autoreset_mode!r}; use {modes}") from None
        model = self._single(**options)
        self.num_envs = operator.index(num_envs)
        step_limit = None if max_episode_steps == -1 else max_episode_steps  # As in gym.make.
        self._engine = _core.VectorEnvironment(
            model._engine, self.num_envs, num_workers, mode.value, step_limit
        )
        self._members = [model._copy_around(engine) for engine in self._engine.environments()]

        self.num_workers = self._engine.workers()
        self.action_names = model.action_names
        self.metadata = {**model.metadata, "autoreset_mode": mode}
        self.render_mode = model.render_mode
        self.single_action_space = model.action_space
        self.single_observation_space = model.observation_space
        self.action_space = batch_space(model.action_space, self.num_envs)
        self.observation_space = batch_space(model.observation_space, self.num_envs)

    def reset(
        self,
        *,
        seed: SupportsIndex | Iterable[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Starts an episode in each environment, or in those of `options["reset_mask"]`.

        Environment i gets `seed + i`. The seed, the program and the plan may also be lists.
        """
        self._check_open()
        shared = dict(options or {})
        mask = np.asarray(shared.pop("reset_mask", np.ones(self.num_envs, np.bool_)))
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        programs = shared.pop("program", None)
        if programs is None or isinstance(programs, str | bytes | os.PathLike):
            programs = [programs] * self.num_envs
        programs = self._one_each(programs, "programs")
        plans = shared.pop("plan", None)
        plans = self._one_each(
            plans if isinstance(plans, list | tuple) else [plans] * self.num_envs, "plans"
        )
        if isinstance(seed, Iterable):
            seeds = self._one_each(seed, "seeds")
        elif seed is None:
            seeds = [None] * self.num_envs
        else:
            super().reset(seed=operator.index(seed))
            seeds = [operator.index(seed) + i for i in range(self.num_envs)]
        # Flags go with the programs that are named.
        flags = {"flags": shared.pop("flags")} if "flags" in shared and any(programs) else {}
        each = [
            {**shared, "program": program, "plan": plan, **(flags if program else {})}
            for program, plan in zip(programs, plans, strict=True)
        ]
        return self._reset_each(seeds, each, mask)

    def _reset_each(
        self, seeds: Iterable[int | None], options: Iterable[dict[str, Any]], mask: Iterable[Any]
    ) -> tuple[Any, dict[str, Any]]:
        orders = [
            member._prepare_reset(seed, own) if wanted else None
            for member, seed, own, wanted in zip(self._members, seeds, options, mask, strict=True)
        ]
        observations, *_, infos = _without_notes(self._engine.reset(orders))
        return observations, infos

    def step(self, actions: ArrayLike) -> _Batch:
        self._check_open()
        return _without_notes(self._engine.step(self._actions_for(self.num_envs, actions)))

    def send(self, actions: ArrayLike, env_ids: ArrayLike | None = None) -> None:
        """Starts a step in each of these environments, or in all, and returns at once."""
        self._check_open()
        ids = self._ids(env_ids)
        self._engine.send(self._actions_for(len(ids), actions), ids)

    def recv(self, count: int) -> _Batch:
        """What `step` returns, for the first `count` to finish. `infos["env_id"]` names them."""
        self._check_open()
        try:
            results, ids = self._engine.receive(operator.index(count))
        except PassgymError as error:
            error.env_id = self._engine.failed()
            raise
        batch = _without_notes(results)
        batch[4].update(env_id=ids, _env_id=np.ones(len(ids), np.bool_))
        return batch

    def action_masks(self, env_ids: ArrayLike | None = None) -> NDArray[np.bool_]:
        """A row of `PassEnv.action_masks()` for each of these environments, or for all."""
        self._check_open()
        return self._engine.action_masks(self._ids(env_ids))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Calls a method of `PassEnv`, or reads an attribute, on one environment after another."""
        self._check_open()
        found = (getattr(member, name) for member in self._members)
        return tuple(value(*args, **kwargs) if callable(value) else value for value in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Sets an attribute of each environment, from a list or tuple, or all to one value."""
        self._check_open()
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        for member, value in zip(self._members, self._one_each(each, "values"), strict=True):
            setattr(member, name, value)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also calls this on an object whose constructor has raised.
        vars(self).pop("_engine", None)
        self._members = []

    def _check_open(self) -> None:
        if self.closed:
            raise InputError("this vector environment is closed")

    def _ids(self, env_ids: ArrayLike | None) -> NDArray[np.int64]:
        ids = np.arange(self.num_envs) if env_ids is None else np.asarray(env_ids)
        if ids.ndim != 1 or ids.size == 0 or ids.dtype.kind not in "iu":
            raise InputError("env_ids must be a list of one or more integers")
        return ids.astype(np.int64, copy=False)

    def _actions_for(self, count: int, actions: ArrayLike) -> NDArray[np.int64]:
        array, shape = np.asarray(actions), (count, *(self.single_action_space.shape or ()))
        if array.shape != shape or array.dtype.kind not in "iu":
            given = f"{array.dtype} of shape {array.shape}"
            raise InputError(f"actions must be {' x '.join(map(str, shape))} integers, not {given}")
        return array.astype(np.int64, copy=False)

    def _one_each(self, values: Iterable[Any], what: str) -> list[Any]:
        listed = list(values)
        if len(listed) != self.num_envs:
            raise InputError(f"there are {len(listed)} {what} for {self.num_envs} environments")
        return listed
