import functools
import json
import math
import os
import signal
import sys
import threading
import time
import warnings

import numpy as np
import pytest
from helpers import DATA, FAULTY_PLUGIN, ROOT, output

import passgym

SOURCE = DATA / "inventory.c"
TINY = DATA / "clamp.c"


def append_some(evaluator, rng, count=3):
    while not evaluator.exhausted:
        evaluator.evaluate(
            [*evaluator.best, *rng.integers(len(evaluator.action_names), size=count)]
        )


def never_stop(evaluator, rng):
    while True:
        evaluator.evaluate(rng.integers(len(evaluator.action_names), size=4))


def test_the_evaluator_prices_as_the_environment_does_and_keeps_the_budget():
    env = passgym.PassEnv(dataset=SOURCE, actions=["sroa", "gvn"])
    env.reset()
    env.multistep([0, 1])
    seen = {}

    def mine(evaluator, rng):
        assert isinstance(rng, np.random.Generator)
        assert evaluator.action_names == ["sroa", "gvn", "test-crash", "baseline"]
        assert evaluator.evaluate(evaluator.baseline) == evaluator.baseline_cost
        spent = evaluator.evaluations
        costs = evaluator.evaluate_all([[0, 1], (2,), np.array([0, 1])])
        assert costs == [env.cost(), math.inf, env.cost()]
        assert evaluator.evaluations == spent + 2
        evaluator.evaluate_all([0, 3] + [1] * n for n in range(20))
        assert evaluator.exhausted
        assert evaluator.fraction_done == evaluator.evaluations / 10
        assert evaluator.evaluate([1, 1, 1]) == math.inf
        assert evaluator.evaluate(evaluator.baseline) == env.baseline_cost()
        seen.update(best=evaluator.best_cost, evaluator=evaluator)

    actions = ["sroa", "gvn", "test-crash"]
    result = passgym.tune(SOURCE, strategy=mine, budget=10, actions=actions, plugins=FAULTY_PLUGIN)
    assert result.evaluations <= 10
    assert result.cost <= seen["best"]
    for use in [lambda e: e.evaluate([0]), lambda e: e.best, lambda e: e.exhausted]:
        with pytest.raises(passgym.InputError, match="after its search has ended"):
            use(seen["evaluator"])


def test_the_generator_follows_the_seed():
    draws = []
    for seed in [1, 1, 2]:
        passgym.tune(TINY, strategy=lambda _, rng: draws.append(rng.random()), budget=1, seed=seed)
    assert draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize(
    ("candidate", "error"),
    [([-1], passgym.InputError), ([10**6], passgym.InputError), ([0.5], TypeError), (3, TypeError)],
)
def test_a_bad_candidate_is_a_clear_error(candidate, error):
    with pytest.raises(error, match=r"out of range; .* actions 0 to \d+|integer|iterable"):
        passgym.tune(TINY, strategy=lambda evaluator, _: evaluator.evaluate(candidate))


@pytest.mark.parametrize("limit", [{"budget": 5}, {"time": 0.2}], ids=["budget", "time"])
def test_a_strategy_that_never_returns_is_ended(limit):
    result = passgym.tune(TINY, strategy=never_stop, **limit)
    assert result.evaluations <= limit.get("budget", math.inf)
    assert result.cost <= result.baseline


def test_time_may_run_out_in_a_candidate_while_other_threads_go_on():
    seen = []

    def mine(evaluator, _):
        # It can only fire during the endless pass, and only if the GIL is free then.
        threading.Timer(0.1, seen.append, ["thread"]).start()
        seen.append(evaluator.evaluate([evaluator.action_names.index("test-hang")]))
        seen.append(evaluator.exhausted)

    passgym.tune(TINY, strategy=mine, time=1.5, actions=["test-hang"], plugins=FAULTY_PLUGIN)
    assert seen == ["thread", math.inf, True]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_exception_ends_the_benchmark_and_finished_runs_stay(jobs, tmp_path):
    store = tmp_path / "runs.db"
    options = {"budget": 3, "seeds": 1, "jobs": jobs, "store": store}
    stored = passgym.benchmark(TINY, "random", **options).runs

    def wrong(evaluator, _):
        evaluator.evaluate([-1])

    with pytest.raises(passgym.InputError, match="out of range") as raised:
        passgym.benchmark(TINY, ["random", wrong], **options)
    assert "wrong" in [entry.name for entry in raised.traceback]
    exported = output("passgym", "bench", "strategies", "--store", store, "--json")
    assert json.loads(exported)["runs"] == stored


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("busy_in", ["python", "llvm"])
def test_ctrl_c_ends_a_strategy_wherever_it_is(jobs, busy_in):
    def mine(evaluator, _):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        if busy_in == "llvm":
            evaluator.evaluate([evaluator.action_names.index("test-hang")])
        else:
            for _ in range(6000):
                time.sleep(0.01)
        ended_late.append(True)

    ended_late = []
    hanging = {"actions": ["test-hang"], "plugins": FAULTY_PLUGIN}
    with pytest.raises(KeyboardInterrupt):
        passgym.benchmark(TINY, mine, seeds=1, jobs=jobs, **hanging)
    assert not ended_late


def test_own_strategies_are_benchmarked_on_the_same_terms(tmp_path):
    store, page = tmp_path / "runs.db", tmp_path / "report.html"
    strategies = {"<mine>": append_some, "random": "random"}
    options = {"budget": 8, "seeds": 2, "store": store}
    result = passgym.benchmark(SOURCE, strategies, jobs=2, output=page, **options)
    assert {row["strategy"] for row in result.standings} == set(strategies)
    assert "<mine>" in str(result)
    assert "<mine>" not in page.read_text()
    alone = passgym.tune(SOURCE, strategy=append_some, budget=8, seed=1)
    assert (result.runs[1]["cost"], result.runs[1]["passes"]) == (alone.cost, alone.passes)
    assert passgym.benchmark(SOURCE, strategies, **options) == result
    assert "4 results" in output("passgym", "bench", "validate", store)

    command = ["passgym", "bench", "strategies", SOURCE, "--strategies=random", "--budget=8"]
    shared = json.loads(output(*command, "--seeds=2", "--store", store, "--json"))
    assert shared["runs"] == result.runs[2:]


def test_runs_of_a_strategy_that_has_changed_are_not_reused(tmp_path):
    def closing_over(count):
        return lambda evaluator, rng: append_some(evaluator, rng, count)

    def from_file(text):
        path = tmp_path / "mine.py"
        path.write_text(text)
        names = {}
        exec(compile(text, path, "exec"), names)
        return names["mine"]

    def is_reused(strategy):
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            passgym.benchmark(TINY, {"mine": strategy}, budget=1, seeds=1, store=tmp_path / "db")
        return not any("mine has changed" in str(note.message) for note in notes)

    for make, values in [
        (lambda count: functools.partial(append_some, count=count), [1, 2]),
        (closing_over, [1, 2]),
        (from_file, ["def mine(e, r): return 1", "def mine(e, r): return 22"]),
    ]:
        is_reused(make(values[0]))
        assert [is_reused(make(value)) for value in values] == [True, False]


def test_wrong_strategies_are_refused():
    for strategies in [{"random": append_some}, {"mine": "random"}, [append_some] * 2, "best"]:
        with pytest.raises(passgym.InputError):
            passgym.benchmark(TINY, strategies)
    with pytest.raises(TypeError, match="a name or a function"):
        passgym.tune(TINY, strategy=3)


def test_the_example_runs(tmp_path):
    shown = output(sys.executable, ROOT / "examples/own_strategy.py", cwd=tmp_path)
    assert "cross_entropy" in shown
    assert (tmp_path / "own_strategy.html").exists()
