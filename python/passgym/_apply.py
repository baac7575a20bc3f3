import json
import os

from passgym import _core
from passgym._arguments import FastMath, Flags, Paths, StrPath, as_flags, as_liberties, as_limits
from passgym._errors import InputError, warn_about
from passgym._strategy import Plan
from passgym._tune import TuneResult, result_of


def apply(
    program: StrPath,
    *,
    passes: str | None = None,
    plan: Plan | StrPath | None = None,
    objective: str = "size",
    flags: Flags = (),
    output: StrPath | None = None,
    specialize: bool = True,
    fast_math: FastMath = False,
    tolerance: float | None = None,
    plugins: Paths = (),
    cache_mb: int = _core.DEFAULT_CACHE_MB,
    memory_mb: int = _core.DEFAULT_MEMORY_MB,
    timeout: float = _core.DEFAULT_TIMEOUT,
    max_growth: float = _core.DEFAULT_MAX_GROWTH,
) -> TuneResult:
    """Runs `passes` or a `plan` on the unoptimised program, for better or worse.

    `passes` is as for `opt -passes`, or names of actions with spaces between them. `plan` is that
    of a result, or a JSON file that has one. Raises CompilerError if LLVM or the check fails.
    """
    if passes is not None and plan is None:
        text = passes
    elif plan is not None and passes is None:
        text = json.dumps(plan) if isinstance(plan, dict) else _core.read_plan(plan)
    else:
        raise InputError("give either passes or a plan")
    service = _core.ServiceOptions(*as_limits(plugins, cache_mb, memory_mb, timeout, max_growth))
    liberties = _core.Liberties(*as_liberties(specialize, fast_math, tolerance))
    job = _core.JobOptions(
        os.fsencode(program), as_flags(flags), objective, output, service, liberties
    )
    result = result_of(json.loads(_core.apply(job, text, plan is not None)))
    warn_about(result.program, result.notes)
    return result
