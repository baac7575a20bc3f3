import json
from pathlib import Path

import pytest
from helpers import run
from tracking import STORE, query, record, track, track_json

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

FAST = """
unsigned mean(unsigned sum, unsigned n) { return sum / 8; }
int steady(int a, int b) { return a + b; }
"""
SLOW = FAST.replace("/ 8", "/ n")


def changes(*arguments, status):
    diff = track_json("diff", *arguments, status=status)
    return sorted((change["change"], change["function"]) for change in diff["changes"])


def test_a_planted_regression_fails_by_name_and_its_repair_passes():
    record("fast", FAST)
    record("slow", SLOW)
    shown = track("diff", "fast", "slow", status=1).stdout
    assert "mean" in shown
    assert "steady" not in shown
    assert changes("slow", "fast", status=0) == [("better", "mean")]
    assert changes("fast", "fast", status=0) == []
    assert changes("fast", "slow", "--threshold", "10000", status=0) == []
    assert (
        "no function has seconds"
        in track("diff", "fast", "slow", "--metric=seconds", status=2).stderr
    )


def test_a_change_counts_only_past_the_threshold():
    record("a", FAST)
    record("b", FAST)
    query("UPDATE results SET bytes = 100")
    query("UPDATE results SET bytes = 105 + function - 1 WHERE build = 2")
    assert changes("a", "b", status=1) == [("worse", "steady")]


def test_functions_may_come_go_and_move_but_not_break():
    record("a", FAST + "void gone(void) {}")
    record("moved", SLOW + "void fresh(void) {}", name="elsewhere.c")
    expected = [("added", "fresh"), ("removed", "gone"), ("worse", "mean")]
    assert changes("a", "moved", status=1) == expected
    record("fewer", FAST)
    track("diff", "a", "fewer")
    track("diff", "a", "fewer", "--strict", status=1)
    record("a", FAST, "--cc", "gcc")
    record("same", FAST + "void gone(void) {}")
    track("diff", "a", "same", "--strict", status=1)
    record("typo", FAST.replace("a + b", "a + c") + "void gone(void) {}")
    assert changes("a", "typo", status=1) == [("broken", "steady")]
    assert changes("typo", "a", status=0) == [("fixed", "steady")]
    record("lost", '#include "missing.h"', status=1)
    assert ("broken", "(the whole file)") in changes("a", "lost", status=1)


def test_builds_are_paired_across_a_change_of_compiler_or_flags():
    record("a", FAST, "--cc", "gcc", "--cc", "clang-14")
    record("b", FAST, "--cc", "clang", "--cc", "gcc", "--", "-O0")
    builds = {change["build"] for change in track_json("diff", "a", "b", status=1)["changes"]}
    assert builds == {"gcc on x86_64", "clang-14 on x86_64 -> clang on x86_64"}
    record("arm", FAST, "--target", "aarch64")
    assert "no builds to compare" in track("diff", "a", "arm", status=2).stderr
    assert "no label 'c'" in track("diff", "a", "c", status=2).stderr


def test_figures_of_different_models_are_not_compared():
    record("a", SLOW, "--cpu", "znver3")
    record("b", SLOW, "--cpu", "atom")
    assert "the model changed" in track("diff", "a", "b").stderr
    track("diff", "a", "b", "--metric", "cycles", status=2)


def test_a_time_counts_only_for_other_code_on_the_same_processor():
    record("a", FAST)
    record("b", FAST)
    query("UPDATE results SET seconds = build, timed_object = 'same' WHERE function = 1")
    assert changes("a", "b", status=0) == []
    query("UPDATE results SET timed_object = build")
    assert changes("a", "b", status=1) == [("worse", "mean")]
    assert changes("a", "b", "--time-threshold", "100", status=0) == []
    query("UPDATE results SET timed_how = build")
    assert changes("a", "b", status=0) == []


def problems(requirement):
    Path("needs.toml").write_text("[[require]]\n" + requirement)
    result = run("passgym", "track", "check", "needs.toml", "--json")
    found = [each["problem"] for each in json.loads(result.stdout)["violations"]]
    assert result.returncode == (1 if found else 0)
    return found


def test_requirements_hold_or_name_what_is_wrong():
    record("old", FAST)
    record(
        "new", SLOW + "int operator_less(void) { return x; }", "--target=x86_64", "--target=wasm32"
    )
    on_x86 = 'function = "mean"\ntarget = "x86-64"\n'
    assert problems(on_x86 + 'uses = "DIVL"\nnever_uses = "shr*"\nmax_bytes = 99') == []
    assert problems(on_x86 + 'never_uses = ["div"]') == ["uses div"]
    assert problems(on_x86 + 'uses = "shr"\nmax_bytes = 1')[0].startswith("does not use shr; bytes")
    assert problems('function = "mean"\nnever_uses = "i32.div_?"') == ["uses i32.div_u"]
    assert problems('function = "steady"\nmax_cycles = 9') == ["has no cycles in this build"]
    assert "undeclared" in problems('function = "op*"\nnever_uses = "div"')[0]
    assert problems('function = ["steady", "renamed"]\nmax_bytes = 99') == [
        "no such function is recorded"
    ]
    assert problems('function = "*"\ncompiler = "gcc"\nmax_bytes = 99') == [
        "no such build is recorded"
    ]
    Path("needs.toml").write_text(
        '\ufeff[[require]]\r\n\r\nfunction = "*"\r\nnever_uses = "div"\r\n'
    )
    track("check", "needs.toml", "--label", "old")
    track("check", "needs.toml", status=1)
    record("old", FAST)
    track("check", "needs.toml")


def test_what_cannot_be_checked_does_not_pass():
    source = """
        __attribute__((cold)) void complain(long);
        long hot(long a, long b) { if (a < 0) complain(a / b); return a << b; }
        void never(void) { __builtin_unreachable(); }
        #ifdef __clang__
        void only_clang(void) {}
        #endif
    """
    record("a", source, "--cc", "gcc", "--cc", "clang")
    on_gcc = 'function = "hot"\ncompiler = "gcc"\n'
    assert problems(on_gcc + 'uses = "sal"\nnever_uses = ["cdqe", "idiv"]') == ["uses idiv"]
    assert problems(on_gcc + 'never_uses = "dvi"') == ["dvi is no instruction of these targets"]
    assert problems(on_gcc + 'target = ["x86_64", "arm64"]\nmax_bytes = 99') == [
        "no such build is recorded"
    ]
    assert problems('function = "only_*"\nmax_bytes = 9') == ["this build emits no such function"]
    assert problems('function = "never"\nnever_uses = "div"') == []
    record("a", '#include "missing.h"', name="other.c", status=1)
    assert "missing.h" in problems('function = "h*"\nmax_bytes = 99')[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no [[require]]"),
        ("format_version = 2", "version"),
        ('[[require]]\nfunction = "f"', "demands nothing"),
        ('[[require]]\nfunction = "f"\nmax_cycle = 1', "needs.toml:3"),
        ('[[require]]\nfunction = "f"\nnever_uses = "div, idiv"', "one to a string"),
        ("[[require]]\nmax_bytes = 1", "function"),
    ],
)
def test_a_mistake_in_the_requirements_is_named(text, cause):
    record("a", FAST)
    Path("needs.toml").write_text(text)
    assert cause in track("check", "needs.toml", "--db", STORE, status=2).stderr
