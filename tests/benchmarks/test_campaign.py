"""The campaign, in small doses."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from helpers import output, run, wait_until

TARGETS = ["x86-64", "aarch64", "arm", "riscv64"]
LINKS = [f"{target}-link" for target in TARGETS]


def campaign(*arguments):
    result = run("passgym-campaign", "--json", *arguments)
    assert result.stdout, result.stderr
    summary = json.loads(result.stdout)
    assert result.returncode == (1 if summary["wrong"] else 0)
    return summary


def query(store, sql):
    with closing(sqlite3.connect(store, timeout=60)) as connection:
        return connection.execute(sql).fetchall()


def test_a_seeded_minute_finds_no_wrong_program():
    # One job and a count in place of a time, so that each run makes much the same compiles.
    summary = campaign("--seed=1", "--jobs=1", "--compiles=800", "--targets", ",".join(TARGETS))
    assert summary["wrong"] == []
    assert [row["target"] for row in summary["targets"] if row["counted"] > 0] == TARGETS
    assert set(summary["sources"]) == {"own", "gcc", "csmith"}


def test_predicted_plans_are_right_in_stock_tools():
    summary = campaign("--seed=1", "--jobs=1", "--compiles=24", "--predict=size")
    assert summary["wrong"] == []
    assert {row["target"].endswith("-link") for row in summary["targets"] if row["counted"]} == {
        True,
        False,
    }


def test_linked_programs_are_right_too():
    summary = campaign("--seed=1", "--jobs=1", "--compiles=100", "--targets", ",".join(LINKS))
    assert summary["wrong"] == []
    assert sum(row["counted"] for row in summary["targets"]) >= 100


@pytest.mark.parametrize(
    ("program", "target", "decision", "symptom"),
    [
        ("registers/long_double.c", "x86-64", "enable-ipra", "prints"),
        ("registers/naked.c", "x86-64", "enable-ipra", "prints"),
        ("registers/wrapped.c", "x86-64", "enable-ipra", "prints"),
        ("tail_calls/mutual.c", "arm", "without-tailcallelim", "Segmentation fault"),
        ("hardening/fortify_helper.c", "aarch64", "opening", ""),
        ("tail_calls/mutual.c", "x86-64", "no-tail-calls", "Segmentation fault"),
        ("registers/long_double.c", "x86-64-link", "enable-ipra", "prints"),
        ("threads/atomics.c", "x86-64", "specialize", ""),
        ("floats/pow_argument.c", "x86-64", "specialize", "prints"),
        ("functions/own_address.c", "riscv64", "mergefunc", "unhooked: 0"),
        ("functions/c99_inline.c", "x86-64", "elim-avail-extern", "undefined symbol"),
        ("cxx/weak_copy.cpp", "aarch64", "opening", "prints"),
        ("floats/multiply_add_loop.c", "x86-64", "unroll-threshold", "prints"),
    ],
)
def test_without_the_guards_it_finds_the_known_faults(program, target, decision, symptom):
    summary = campaign(
        *["--no-guards", "--jobs", "1", "--visits", "10", "--programs", f"own/{program}"],
        *["--targets", target, "--decisions", decision],
    )
    wrong = [found for found in summary["wrong"] if decision in found["cause"]]
    assert any(symptom in found["symptom"] for found in wrong), summary["wrong"]


def test_a_group_is_cut_down_to_the_decision_at_fault_and_its_command_replays_it(tmp_path):
    summary = campaign(
        *["--no-guards", "--jobs", "1", "--visits", "3", "--programs", "own/functions/own_address"],
        *["--targets", "aarch64", "--decisions", "mergefunc,frame-pointer,no-minsize,disable-lsr"],
    )
    wrong = [found for found in summary["wrong"] if found["cause"].startswith("the baseline")]
    assert summary["targets"][0]["wrong"] > len(summary["wrong"])
    assert all("mergefunc" in found["cause"] and "," not in found["cause"] for found in wrong)
    assert "unhooked: 0" in output("sh", "-c", wrong[0]["replay"], cwd=tmp_path)


def test_decisions_act_at_calls_at_loops_at_functions_and_in_the_back_end():
    summary = campaign(
        *("--programs", "own/loops", "--targets", "arm", "--compiles", "100", "--fill"),
        *("--decisions", "inlining,loop,level,minsize,skip-machine-c*", "--quota", "2"),
        *("--visits", "60", "--jobs", "1"),
    )
    assert [row["decision"] for row in summary["decisions"]][-2:] == [
        "skip-machine-cse",
        "skip-machine-cp",
    ]
    assert (summary["cells_below_quota"], summary["wrong"]) == (0, [])


def test_it_resumes_after_a_kill_and_runs_no_object_twice(tmp_path):
    store = tmp_path / "campaign.db"
    options = ["--store", store, "--programs", "own/scalars/diamonds", "--targets", "x86-64"]
    campaign(*options, "--visits", "0")
    with subprocess.Popen(["passgym-campaign", *options]) as process:
        try:
            wait_until(lambda: query(store, "SELECT * FROM visits"))
        finally:
            process.kill()
    before = campaign(*options, "--visits", "0")["compiles"]
    assert before > 0
    assert campaign(*options, "--compiles", str(before + 1))["compiles"] > before
    assert (
        query(store, "SELECT 1 FROM trials WHERE object GROUP BY object HAVING count() > 1") == []
    )
    assert query(store, "SELECT 1 FROM visits GROUP BY number HAVING count() > 1") == []
    other = run("passgym-campaign", *options, "--no-guards")
    assert (other.returncode, "was made with --seed 0" in other.stderr) == (2, True)


def test_fill_brings_a_decision_that_seldom_acts_up_to_its_quota():
    summary = campaign(
        *("--programs", "own/scalars", "--targets", "x86-64", "--compiles", "1", "--fill"),
        *("--decisions", "min-jump-table-entries,gvn,licm,reg2mem,no-minsize", "--quota", "20"),
        *("--visits", "150", "--jobs", "1"),
    )
    assert summary["cells_below_quota"] == 0
