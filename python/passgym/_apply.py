import dataclasses
import json
import math
import os
from collections.abc import Sequence
from typing import Any

from passgym import _core
from passgym._arguments import (
    FastMath,
    Flags,
    Paths,
    Plan,
    StrPath,
    as_flags,
    as_liberties,
    as_limits,
    as_list,
    as_plan_text,
)
from passgym._errors import InputError, warn_about
from passgym._tune import TuneResult, result_of


@dataclasses.dataclass(frozen=True)
class ApplyResult(TuneResult):
    failure: dict[str, str] | None = None


def _pipeline(passes: str | Sequence[str] | None, plan: Plan | StrPath | None) -> tuple[str, bool]:
    """The text, and whether it is a plan's."""
    if passes is not None and plan is None:
        return " ".join(as_list(passes)), False
    if plan is not None and passes is None:
        return as_plan_text(plan), True
    raise InputError("give either passes or a plan")


class Program:
    """A program that is loaded once, to apply many pipelines or plans to.

    It is a file or a dataset URI, or else `source` in the `language` "c", "c++" or "ir". The other
    arguments are those of `passgym.tune`.
    """

    def __init__(
        self,
        program: StrPath | None = None,
        *,
        source: str | None = None,
        language: str = "c",
        objective: str = "size",
        flags: Flags = (),
        specialize: bool = True,
        fast_math: FastMath = False,
        tolerance: float | None = None,
        plugins: Paths = (),
        cache_mb: int = _core.DEFAULT_CACHE_MB,
        memory_mb: int = _core.DEFAULT_MEMORY_MB,
        timeout: float = _core.DEFAULT_TIMEOUT,
        max_growth: float = _core.DEFAULT_MAX_GROWTH,
    ) -> None:
        if source is not None and program is None:
            program = _core.cache_source(source, language)
        elif source is not None or program is None:
            raise InputError("give either a program or its source")
        limits = as_limits(plugins, cache_mb, memory_mb, timeout, max_growth)
        liberties = _core.Liberties(*as_liberties(specialize, fast_math, tolerance))
        job = os.fsencode(program), as_flags(flags), objective, None
        self._core = _core.LoadedProgram(
            _core.JobOptions(*job, _core.ServiceOptions(*limits), liberties)
        )

    def observe(
        self,
        name: str | Sequence[str],
        *,
        passes: str | Sequence[str] | None = None,
        plan: Plan | StrPath | None = None,
    ) -> Any:
        """One of `passgym.OBSERVATIONS` after these passes or this plan, or else the baseline."""
        if passes is None and plan is None:
            passes = "baseline"
        return self._core.observe(as_list(name), *_pipeline(passes, plan))


def apply(
    program: Program | StrPath | None = None,
    *,
    passes: str | Sequence[str] | None = None,
    plan: Plan | StrPath | None = None,
    output: StrPath | None = None,
    **options: Any,
) -> ApplyResult:
    """Runs `passes` or a `plan` on the unoptimised program, for better or worse.

    `passes` is as for `opt -passes`, or names of actions with spaces between them. `plan` is that
    of a result, or its JSON as a string or a file. If either is wrong, or LLVM or the check fails
    on it, the result has a `failure` and an infinite cost. `options` are those of `Program`.
    """
    pipeline = _pipeline(passes, plan)
    if not isinstance(program, Program):
        program = Program(program, **options)
    elif options:
        raise InputError(f"the program is loaded already, so give {list(options)} to Program")
    report, failure = program._core.apply(*pipeline, output)
    result = ApplyResult(**vars(result_of(json.loads(report))))
    warn_about(result.program, result.notes)
    if failure is None:
        return result
    return dataclasses.replace(result, cost=math.inf, saving=-math.inf, failure=failure)
