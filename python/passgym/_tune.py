import dataclasses
import json
import math
import operator
import os
from typing import Any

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
    as_policy,
    as_seed,
)
from passgym._errors import warn_about
from passgym._strategy import Strategy, as_strategy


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
    speedup: float | None = None
    speedup_interval: list[float] | None = None
    cases: list[dict[str, Any]] = dataclasses.field(default_factory=list, repr=False)
    check: str = dataclasses.field(default="", repr=False)
    tolerance: float | None = dataclasses.field(default=None, repr=False)
    policy: str | None = None
    reference: str | None = None
    plan: Plan = dataclasses.field(default_factory=dict, repr=False)
    remarks: str = dataclasses.field(default="", repr=False)
    baseline_bytes: dict[str, int] | None = dataclasses.field(default=None, repr=False)
    bytes: dict[str, int] | None = dataclasses.field(default=None, repr=False)
    functions: list[dict[str, Any]] | None = dataclasses.field(default=None, repr=False)


def result_of(report: dict[str, Any]) -> TuneResult:
    if report["cost"] is None:
        report = report | dict.fromkeys(("baseline", "cost", "saving"), math.nan)
    return TuneResult(**{f.name: report[f.name] for f in dataclasses.fields(TuneResult)})


def tune(
    program: StrPath,
    *,
    objective: str = "size",
    flags: Flags = (),
    strategy: str | Strategy | None = None,
    policy: StrPath | None = None,
    budget: int | None = None,
    time: float | None = None,
    seed: int = 0,
    jobs: int = 1,
    actions: Actions = "default",
    output: StrPath | None = None,
    specialize: bool = True,
    fast_math: FastMath = False,
    tolerance: float | None = None,
    plugins: Paths = (),
    cache_mb: int = _core.DEFAULT_CACHE_MB,
    memory_mb: int = _core.DEFAULT_MEMORY_MB,
    timeout: float = _core.DEFAULT_TIMEOUT,
    max_growth: float = _core.DEFAULT_MAX_GROWTH,
    trace: StrPath | None = None,
    decision_log: StrPath | None = None,
) -> TuneResult:
    """Searches for a plan that beats `clang -Oz`, or `-O3` for speed.

    The result is never worse, unless that lacks something that the level among `flags` has.

    It tries `budget` plans or for `time` seconds, whichever ends first, or 200 plans if
    neither is given. `jobs` of them compile side by side, which does not change the result unless
    it is timed. `output` ends in .o, .s, .ll or .bc. `strategy` is a name from
    `passgym.STRATEGIES`, or a function of an `Evaluator` and a NumPy generator.

    The search starts with the best candidates of `policy`: a file, a pretrained one's name, or
    "none". By default it is the pretrained one, unless a strategy or actions are given.
    `trace` is a .jsonl file for each candidate and its cost, and `decision_log` one for what each
    move was worth.
    """
    service = _core.ServiceOptions(*as_limits(plugins, cache_mb, memory_mb, timeout, max_growth))
    liberties = _core.Liberties(*as_liberties(specialize, fast_math, tolerance))
    job = _core.JobOptions(
        os.fsencode(program), as_flags(flags), objective, output, service, liberties
    )
    budget = None if budget is None else operator.index(budget)
    jobs = operator.index(jobs)
    name, own = as_strategy(strategy or "")
    text = _core.tune(
        job,
        name,
        budget,
        time,
        as_seed(seed),
        jobs,
        as_actions(actions),
        own,
        as_policy(policy),
        trace,
        decision_log,
    )
    result = result_of(json.loads(text))
    warn_about(result.program, result.notes)
    return result
