"""The forms that users' arguments may take, and their conversion for the C++ core."""

import json
import operator
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from passgym import _core
from passgym._errors import InputError

StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath]
Flags = str | Sequence[StrPath]
FastMath = bool | str | Sequence[str]
Passes = str | Sequence[str]
Actions = StrPath | Sequence[Passes] | Mapping[str, Passes]
Plan = dict[str, Any]  # As in docs/plans.md.


def as_list(values: Paths) -> list[str]:
    if isinstance(values, str | os.PathLike):
        return [os.fspath(values)]
    return [os.fspath(value) for value in values]


def as_flags(flags: Flags) -> list[str]:
    try:
        return shlex.split(flags) if isinstance(flags, str) else as_list(flags)
    except ValueError as error:
        raise InputError(f"flags {flags!r}: {error}") from None


def as_seed(seed: int) -> int:
    return operator.index(seed) % 2**64


def as_policy(policy: StrPath | None) -> bytes | None:
    return None if policy is None else os.fsencode(policy)


def as_plan_text(plan: Plan | StrPath) -> str:
    """From a plan, its JSON or its file."""
    if isinstance(plan, str) and ("{" in plan or not plan.strip()) and not os.path.exists(plan):
        return plan
    return _core.read_plan(plan) if isinstance(plan, str | os.PathLike) else json.dumps(plan)


def as_limits(
    plugins: Paths, cache_mb: int, memory_mb: int, timeout: float, max_growth: float
) -> tuple[list[str], int, int, float, float]:
    """The arguments of `_core.ServiceOptions`, as values that can be pickled."""
    files = [os.path.abspath(plugin) for plugin in as_list(plugins)]
    megabytes = operator.index(cache_mb), operator.index(memory_mb)
    return files, *megabytes, float(timeout), float(max_growth)


def as_liberties(
    specialize: bool, fast_math: FastMath, tolerance: float | None
) -> tuple[bool, str, float | None]:
    """The arguments of `_core.Liberties`, as values that can be pickled."""
    flags = "fast" if fast_math is True else ",".join(as_list(fast_math or ()))
    return bool(specialize), flags, None if tolerance is None else float(tolerance)


def as_actions(actions: Actions) -> list[_core.ActionEntry]:
    if isinstance(actions, str | os.PathLike):
        return _core.read_actions(os.fspath(actions))
    if isinstance(actions, Mapping):
        return [_core.ActionEntry(as_list(passes), name) for name, passes in actions.items()]
    return [_core.ActionEntry(as_list(passes), "") for passes in actions]
