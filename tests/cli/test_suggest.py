import json
import shutil
import statistics
from pathlib import Path

import pytest
from helpers import CLANG, DATA, ROOT, needs, output, report, run, size

SOURCE = DATA / "inventory.c"

pytestmark = pytest.mark.usefixtures("in_a_new_directory")


def test_it_beats_plain_clang_in_eight_tries():
    result = report("suggest", SOURCE, "-o", "out.o")
    output(*CLANG, "-Oz", "-c", SOURCE, "-o", "plain.o")
    assert (result["policy"], result["objective"], result["evaluations"]) == ("size", "size", 8)
    assert size("out.o") == result["cost"] < result["baseline"] == size("plain.o")


def test_no_tries_prints_the_command_of_the_first_try():
    top = report("suggest", SOURCE, "--tries=0")
    assert (top["baseline"], top["cost"], top["evaluations"]) == (None, None, 0)
    output("sh", "-c", top["command"])
    assert size("inventory.o") == report("suggest", SOURCE, "--tries=1")["cost"]
    assert "not compiled" in output("passgym", "suggest", SOURCE, "--tries=0")
    written = run("passgym", "suggest", SOURCE, "--tries=0", "-o", "out.o")
    assert "took one try" in written.stderr
    assert size("out.o") == size("inventory.o")


def test_speed_needs_a_manifest_unless_there_are_no_tries():
    source = ROOT / "examples/gemm.c"
    assert report("suggest", source, "--objective=runtime", "--tries=0")["policy"] == "runtime"
    refused = run("passgym", "suggest", source, "--objective=runtime")
    assert refused.returncode == 2
    assert "manifest" in refused.stderr
    timed = report("suggest", source.with_suffix(".toml"), "--objective=runtime", "--tries=2")
    assert timed["checked"]
    assert timed["speedup"] >= 1


def test_tune_starts_with_the_policy_unless_told_otherwise():
    suggested = report("suggest", SOURCE)
    assert report("tune", SOURCE, "--budget=8")["cost"] == suggested["cost"]
    assert report("tune", SOURCE, "--budget=40")["cost"] < suggested["cost"]
    for options, policy in [
        (["--policy=none"], None),
        (["--strategy=beam"], None),
        (["--strategy=beam", "--policy=size"], "size"),
    ]:
        assert report("tune", SOURCE, "--budget=2", *options)["policy"] == policy


def test_a_policy_is_a_strategy_whose_stored_runs_go_with_its_file():
    def bench():
        options = ["--strategies=policy,my.policy", "--budget=8", "--seeds=1", "--json"]
        result = run("passgym", "bench", "strategies", SOURCE, *options)
        assert result.returncode == 0, result.stderr
        return {row["strategy"]: row["cost"] for row in json.loads(result.stdout)["runs"]}

    shutil.copy(ROOT / "models/pretrained/size.policy", "my.policy")
    assert set(bench().values()) == {report("suggest", SOURCE)["cost"]}
    shutil.copy(DATA / "policies/ranking-1.policy", "my.policy")
    assert bench()["my.policy"] == report("suggest", SOURCE, "--policy=my.policy")["cost"]
    assert "every claim holds" in output("passgym", "bench", "validate", "strategies.db")


def test_the_benchmark_prices_the_top_pipeline_with_no_fallback():
    policy = f"--policy={DATA / 'policies/stepping-1.policy'}"
    programs = [SOURCE, DATA / "shapes.cpp"]
    shown = json.loads(
        output("passgym", "bench", "suggest", *programs, policy, "--repeats=1", "--json")
    )
    ratios = []
    for program in programs:
        passes = report("suggest", program, policy, "--tries=0")["passes"]
        alone = report("apply", program, "--objective=instcount", "--passes", passes)
        ratios.append(alone["cost"] / alone["baseline"])
    assert shown["all"]["top_ratio"] == pytest.approx(statistics.geometric_mean(ratios))


@needs("Torch")
def test_it_starts_without_libtorch():
    assert "libtorch" in output("ldd", shutil.which("passgym-train"))
    extension = next(Path(shutil.which("passgym")).parents[1].glob("python/passgym/_core*.so"))
    assert "libtorch" not in output("ldd", shutil.which("passgym"), extension)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--policy=nothing"], "'nothing' is not a file or a pretrained policy (size, runtime"),
        (["--policy", ""], "'' is not a file"),
        ([f"--policy={SOURCE}"], "inventory.c: not a passgym policy"),
        (["--policy=runtime", "--objective=size"], "a policy for runtime cannot serve"),
        (["--tries=-1"], "negative"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(options, message):
    result = run("passgym", "suggest", SOURCE, *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
