import json
import operator
import os

from passgym import _core
from passgym._arguments import (
    FastMath,
    Flags,
    Paths,
    StrPath,
    as_flags,
    as_liberties,
    as_limits,
    as_policy,
    as_seed,
)
from passgym._errors import warn_about
from passgym._tune import TuneResult, result_of


def suggest(
    program: StrPath,
    *,
    objective: str | None = None,
    flags: Flags = (),
    policy: StrPath | None = None,
    tries: int = _core.DEFAULT_TRIES,
    seed: int = 0,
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
    """Compiles the `tries` pipelines that a policy thinks best, and gives the best or the baseline.

    `policy` is a file or the name of a pretrained one; by default, the one for the objective. The
    objective is by default the policy's, or size. With `tries=0` the result is the top pipeline,
    not compiled, and its `baseline`, `cost` and `saving` are NaN.
    """
    service = _core.ServiceOptions(*as_limits(plugins, cache_mb, memory_mb, timeout, max_growth))
    liberties = _core.Liberties(*as_liberties(specialize, fast_math, tolerance))
    job = _core.JobOptions(
        os.fsencode(program), as_flags(flags), objective or "", output, service, liberties
    )
    text = _core.suggest(job, as_policy(policy), operator.index(tries), as_seed(seed))
    result = result_of(json.loads(text))
    warn_about(result.program, result.notes)
    return result
