import dataclasses
import json
import operator
import os

from passgym import _core
from passgym._arguments import (
    Actions,
    Flags,
    Paths,
    StrPath,
    as_actions,
    as_flags,
    as_limits,
    as_seed,
)
from passgym._errors import warn_about


@dataclasses.dataclass(frozen=True)
class TuneResult:
    """The result, with the keys of `passgym tune --json` as fields. See docs/cli.md."""

    program: str
    objective: str
    baseline: float
    cost: float
    saving: float
    actions: list[str]
    evaluations: int
    checked: bool
    llvm: str
    passes: str = dataclasses.field(repr=False)
    opt_args: list[str] = dataclasses.field(repr=False)
    codegen_args: list[str] = dataclasses.field(repr=False)
    command: str = dataclasses.field(repr=False)
    notes: list[str] = dataclasses.field(repr=False)
    failures: list[dict[str, str]] = dataclasses.field(repr=False)


def tune(
    program: StrPath,
    *,
    objective: str = "size",
    flags: Flags = (),
    strategy: str = _core.STRATEGIES[0],
    budget: int | None = None,
    time: float | None = None,
    seed: int = 0,
    actions: Actions = "default",
    output: StrPath | None = None,
    plugins: Paths = (),
    cache_mb: int = _core.DEFAULT_CACHE_MB,
    memory_mb: int = _core.DEFAULT_MEMORY_MB,
    timeout: float = _core.DEFAULT_TIMEOUT,
    max_growth: float = _core.DEFAULT_MAX_GROWTH,
) -> TuneResult:
    """Searches for a pipeline that beats `clang -Oz`. The result is never worse than that.

    It tries `budget` pipelines or for `time` seconds, whichever ends first, or 200 pipelines if
    neither is given. `output` ends in .o, .s, .ll or .bc.
    """
    service = _core.ServiceOptions(*as_limits(plugins, cache_mb, memory_mb, timeout, max_growth))
    job = _core.JobOptions(os.fsencode(program), as_flags(flags), objective, output, service)
    budget = None if budget is None else operator.index(budget)
    report = json.loads(_core.tune(job, strategy, budget, time, as_seed(seed), as_actions(actions)))
    result = TuneResult(**{f.name: report[f.name] for f in dataclasses.fields(TuneResult)})
    warn_about(result.program, result.notes)
    return result
