"""Plays an agent once on each program of a dataset. See docs/evaluating.md."""

import dataclasses
import inspect
import json
import operator
import os
import time
from collections.abc import Callable
from typing import Any

import gymnasium

from passgym import _core
from passgym._arguments import Paths, StrPath, as_list, as_seed
from passgym._env import PassEnv
from passgym._errors import CompilerError, InputError
from passgym._strategy import name_of

_Act = Callable[[Any, dict[str, Any], PassEnv], Any]

# An illegal action changes nothing, so an agent that ignores the masks could go on for ever.
_MOST_IDLE_STEPS = 1000


@dataclasses.dataclass(frozen=True)
class EvaluationResult:
    """How an agent did. It prints as a table with a row for each project."""

    programs: int
    saving: float | None
    interval: list[float] | None
    baseline: float
    cost: float
    compiles: int
    grew: dict[str, float]
    failed: dict[str, str]
    left_out: dict[str, str]
    projects: dict[str, dict[str, Any]] = dataclasses.field(repr=False)
    runs: list[dict[str, Any]] = dataclasses.field(repr=False)
    table: str = dataclasses.field(repr=False)

    def __str__(self) -> str:
        return self.table


def list_programs(dataset: Paths, *, limit: int | None = None) -> list[str]:
    """The programs of datasets or directories: at most `limit` of each, or 14 of an endless one."""
    names = [os.fsencode(name) for name in as_list(dataset)]
    return _core.programs_to_run(names, None if limit is None else operator.index(limit))


def _actor(agent: Any) -> _Act:
    if hasattr(agent, "predict"):
        if "action_masks" not in inspect.signature(agent.predict).parameters:
            return lambda seen, _, __: agent.predict(seen, deterministic=True)[0]
        return lambda seen, _, env: agent.predict(
            seen, deterministic=True, action_masks=env.action_masks()
        )[0]
    if not callable(agent):
        raise TypeError(f"an agent is a function, a model or a policy's file, not {agent!r}")
    parameters = inspect.signature(agent).parameters.values()
    wanted = sum(p.default is p.empty and p.kind is not p.VAR_KEYWORD for p in parameters)
    return lambda *given: agent(*given[:wanted])


def _has_failed(info: dict[str, Any]) -> bool:
    if "left_out" in info:  # An agent must not rid itself of a loss by breaking the contract.
        return bool(
            info["failure"]["kind"] != "contract" or info["cost"] < info["cost_with_faults"]
        )
    return "failure" in info and "site" not in info


def _play(act: _Act, env: gymnasium.Env[Any, Any], inner: PassEnv, program: str, seed: int) -> str:
    """Says which choices were left out for breaking the contract. Raises if the episode fails."""
    seen, info = env.reset(seed=seed, options={"program": program})
    idle = 0
    while idle < _MOST_IDLE_STEPS:
        before = info.get("site"), inner.action_masks().tobytes()
        seen, _, terminated, truncated, info = env.step(act(seen, info, inner))
        if _has_failed(info):
            raise CompilerError("{kind}: {message}".format_map(info["failure"]))
        if terminated or truncated:
            return str(info.get("left_out", ""))
        is_idle = "site" in info and (info["site"], inner.action_masks().tobytes()) == before
        idle = idle + 1 if is_idle else 0
    raise InputError(f"the agent took {idle} illegal actions in a row; mask them, or set a horizon")


def _attempt(
    act: _Act, env: gymnasium.Env[Any, Any], inner: PassEnv, program: str, seed: int
) -> _core.Attempt:
    start = time.monotonic()
    try:
        left_out = _play(act, env, inner, program, seed)
    except (CompilerError, InputError) as error:
        return _core.Attempt(program, None, 0, time.monotonic() - start, str(error), "")
    plan, seconds = json.dumps(inner.plan), time.monotonic() - start
    return _core.Attempt(program, plan, inner.compiles, seconds, "", left_out)


def evaluate(
    agent: Any,
    dataset: Paths,
    *,
    env: str | gymnasium.Env[Any, Any] = "passgym/Plan-v0",
    fallback: bool = False,
    name: str | None = None,
    seed: int = 0,
    limit: int | None = None,
    output: Paths = (),
    **options: Any,
) -> EvaluationResult:
    """Plays one episode on each program, and compiles the plan that it ends in.

    `agent` is a function of the observation, and of `info` and the unwrapped environment if it
    takes them; or a model with `predict`, as in Stable-Baselines3; or a policy's file or name.
    `env` is an id, with `options` for `gym.make`, or an environment. A result that is larger than
    the baseline counts as it is, unless `fallback` is set. Each `output` is a result file.
    """
    programs = list_programs(dataset, limit=limit)
    outputs: list[StrPath] = [*as_list(output)]
    for path in outputs:
        _core.check_results_path(path)
    if not isinstance(env, str) and options:
        raise InputError(f"the environment is made already, so give {list(options)} to gym.make")
    played = gymnasium.make(env, **options) if isinstance(env, str) else env
    inner = played.unwrapped
    if not isinstance(inner, PassEnv):
        raise InputError("the environment must be one of passgym's")
    job = inner._job_options()
    if isinstance(agent, str | os.PathLike):
        attempts = [_core.attempt_of_policy(os.fsencode(agent), job, each) for each in programs]
        name = name or os.fspath(agent)
    else:
        act = _actor(agent)
        attempts = [_attempt(act, played, inner, each, seed) for each in programs]
        name = name or name_of(agent)
    figures, results, table = _core.score(
        name, attempts, job, as_seed(seed) % 2**32, bool(fallback), outputs
    )
    runs = json.loads(results)["runs"]
    return EvaluationResult(**json.loads(figures), runs=runs, table=table.rstrip())
