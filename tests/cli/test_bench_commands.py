"""`bench search`, `scale` and `memory` run, and their figures agree with each other."""

import json
import math
import statistics

import pytest
from helpers import ROOT, output, report, run

SOURCE = ROOT / "examples/tokenizer.c"


def bench(command, *arguments):
    return json.loads(output("passgym", "bench", command, "--json", *arguments))


def test_search_sees_the_candidates_of_tune_and_stock_tools_give_their_sizes():
    programs = [SOURCE, "dataset://kernels-v0/parser/0"]
    result = bench("search", *programs, "--budget=12", "--sample=3", "--", "-ffunction-sections")
    tuned = report("tune", SOURCE, "--budget=12", "--", "-ffunction-sections")
    assert result["programs"][0]["candidates"] == tuned["evaluations"]
    assert result["all"]["sampled"] == 6
    assert result["all"]["same_size"] == result["all"]["compared"] > 0
    rates = [row["candidates_per_second"] for row in result["programs"]]
    for side in ("search", "tune"):
        speedup = statistics.geometric_mean(rate[side] / rate["stock"] for rate in rates)
        assert result["all"][f"{side}_speedup"] == pytest.approx(speedup)


def test_scale_reaches_the_sizes_and_fits_its_own_points():
    sizes = [500, 800, 1200]
    result = bench("scale", "--sizes=500,800,1200", "--episodes=1", "--actions=passes")
    assert list(result["series"]) == ["more functions", "one function"]
    for series in result["series"].values():
        counts = [point["instructions"] for point in series["points"]]
        assert counts == pytest.approx(sizes, rel=0.15)
        for figure in ("seconds_per_step", "floor_seconds_per_step"):
            times = [math.log(point[figure]) for point in series["points"]]
            fit = statistics.linear_regression([math.log(count) for count in counts], times)
            assert series["exponents"][figure] == pytest.approx(fit.slope)


def test_memory_is_sampled_along_steps_that_are_mostly_new():
    result = bench("memory", "--steps=1000")
    samples = result["samples"]
    assert [sample["steps"] for sample in samples] == list(range(10, 1001, 10))
    assert 500 < result["new_steps"] < 1000
    for side in ("client", "service"):
        sizes = [sample[f"{side}_bytes"] for sample in samples]
        ratio = statistics.median_high(sizes[90:]) / statistics.median_high(sizes[20:30])
        assert result[f"{side}_ratio"] == pytest.approx(ratio)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", SOURCE, "--sample=0"], "sample"),
        (["search", SOURCE, "--budget=0"], "budget"),
        (["search", SOURCE, "--strategy=bogus"], "bogus"),
        (["scale", "--sizes=500,500"], "two different sizes"),
        (["scale", "--sizes=500,5000000"], "a size must be"),
        (["memory", "--steps=5"], "steps"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(arguments, message):
    result = run("passgym", "bench", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
