"""What an agent that reads and writes text sees, and how its answers are applied."""

import json
import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, CLANG, DATA, FAULTY_PLUGIN, ROOT, output, report, run, size

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

TOKENIZER = ROOT / "examples/tokenizer.c"
SOURCE = """int sink(int);
static int once(int x) { return sink(x) + 1; }
int outer(int x) { return once(x) * sink(x + 1) * sink(x + 2) * sink(x + 3); }
"""


def test_the_source_the_assembly_and_the_bytes_are_clangs():
    flags = ["-fno-asynchronous-unwind-tables"]
    Path("a.c").write_text(SOURCE, encoding="utf-8-sig")
    env = passgym.PassEnv(dataset="a.c", start="baseline", flags=flags)
    env.reset()
    assert env.observe("source") == SOURCE
    Path("a.s").write_text(env.observe("assembly"))
    output(*CLANG, "-c", "a.s")
    assert env.observe("function_bytes") == {"outer": size("a.o")}
    assert size("a.o") == env.baseline_cost()


def test_remarks_say_what_clang_says():
    Path("a.c").write_text(SOURCE)
    theirs = run(*CLANG, "-Oz", "-c", "a.c", "-Rpass=inline").stderr
    place, message = theirs.splitlines()[0].removesuffix(" [-Rpass=inline]").split(": remark: ")
    ours = f"{place}: outer: passed inline: {message}\n"
    assert passgym.Program("a.c", flags="-Rpass=inline").observe("remarks") == ours
    assert run("passgym", "apply", "a.c", "--passes=baseline", "--", "-Rpass=inline").stderr == ours
    assert ours in passgym.tune("a.c", budget=1, flags="-Rpass=.*").remarks
    unasked = passgym.Program("a.c").observe("remarks")
    assert "outer: passed inline: 'once' inlined into 'outer'" in unasked
    assert "missed inline: 'sink' will not be inlined" not in ours
    assert "inlined into" not in passgym.Program("a.c").observe("remarks", passes="sroa")


def test_remarks_leave_out_the_guards_trials():
    source = """int e(int); static int h(int x) { return x < 1 ? 1 : x; }
        int f(int x) { return h(e(x)); } int g(int x) { return h(x) + 1; }"""
    remarks = passgym.Program(source=source).observe("remarks")
    assert ("'h' inlined into 'g'" in remarks, "optnone" in remarks) == (True, False)


def test_an_answer_may_be_json_in_a_string_or_a_list_of_passes():
    program, plan = passgym.Program(source=SOURCE), {"module": ["frame-pointer"]}
    costs = [passgym.apply(program, plan=each).cost for each in (plan, " " + json.dumps(plan))]
    assert costs[0] == costs[1] < math.inf
    listed, spaced = (passgym.apply(program, passes=p) for p in (["sroa", "gvn"], "sroa gvn"))
    assert (listed.passes, listed.failure) == (spaced.passes, None)
    for wrong in '{"module": [', "```json\n{}\n```", "", [1]:
        assert passgym.apply(program, plan=wrong).failure["kind"] == "bad_plan"


def test_the_optimisation_record_is_written_beside_the_output():
    Path("a.c").write_text(SOURCE)
    report("apply", "a.c", "--passes=baseline", "-o", "out.o", "--", "-fsave-optimization-record")
    assert "Callee:          once" in Path("out.opt.yaml").read_text()


def test_ir2vec_is_what_llvms_tool_gives_with_our_vocabulary():
    program = passgym.Program(TOKENIZER)
    Path("a.bc").write_bytes(program.observe("bitcode"))
    vocabulary = f"--ir2vec-vocab-path={BUILD}/share/passgym/ir2vec.json"
    text = output("llvm-ir2vec", "embeddings", "--level=func", vocabulary, "a.bc")
    rows = [line.strip(" []").split() for line in text.splitlines() if "[" in line]
    theirs = np.array(rows, float).sum(0)
    assert np.abs(theirs).max() > 10
    np.testing.assert_allclose(program.observe("ir2vec"), theirs, atol=0.1)


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("c", SOURCE),
        ("c++", "int f(int& x) { return x++; }"),
        ("ir", "define void @f() { ret void }"),
    ],
)
@pytest.mark.filterwarnings("ignore::passgym.InputWarning")
def test_source_in_a_string_is_applied_and_replays(language, source):
    result = passgym.apply(source=source, language=language, passes="sroa", output="a.o")
    Path("a.o").unlink()
    output("sh", "-c", result.command)
    assert (result.failure, result.cost) == (None, size("a.o"))


@pytest.mark.parametrize(
    ("given", "kind", "reason"),
    [
        ({"passes": "sroa,gvm"}, "bad_plan", "gvm"),
        ({"plan": {"sites": {"main:loop:1": ["gvn"]}}}, "bad_plan", "no choice for a loop"),
        ({"passes": "test-fatal"}, "fatal_error", ""),
    ],
)
def test_a_failure_is_a_value_and_the_program_stays_usable(given, kind, reason):
    program = passgym.Program(TOKENIZER, plugins=[FAULTY_PLUGIN])
    result = passgym.apply(program, output="a.o", **given)
    assert (result.failure["kind"], result.cost, Path("a.o").exists()) == (kind, math.inf, False)
    assert reason in result.failure["message"]
    assert passgym.apply(program, passes="baseline").cost == result.baseline


def test_a_wrong_program_is_a_failure_and_a_wrong_call_raises():
    result = passgym.apply(DATA / "faults/wrong-newgvn.toml", passes="newgvn")
    assert result.failure["kind"] == "wrong_output"
    with pytest.raises(passgym.InputError, match="undeclared"):
        passgym.apply(source="int f(void) { return x; }", passes="sroa")
    with pytest.raises(passgym.InputError, match="loaded already"):
        passgym.apply(passgym.Program(TOKENIZER), passes="sroa", flags="-g")


def test_the_language_model_loop_shows_all_and_keeps_the_best_answer():
    improve = runpy.run_path(str(ROOT / "examples/rl/language_model.py"))["improve"]
    good = {"module": ["no-minsize"]}
    source = TOKENIZER.read_text()
    answers = [
        "I cannot.",
        '{"module": ["no-such"]}',
        f"Try ```{json.dumps(good)}```",
        '{"opening": []}',
    ]
    prompts = []

    def model(prompt):
        prompts.append(prompt)
        return answers[len(prompts) - 1]

    best = improve(source, model, turns=4)
    assert (best.plan["module"], best.saving > 0) == (good["module"], True)
    assert all(
        part in prompts[0] for part in [source, "'evaluate': ", "\nevaluate:", "passed inline"]
    )
    assert "no plan in JSON" in prompts[1]
    assert "failed: 'no-such'" in prompts[2]
    assert f"gave {best.cost} bytes" in prompts[3]
