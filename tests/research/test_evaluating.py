"""`passgym.evaluate`, the leaderboard, and the decision log in NumPy."""

import html
import json
import shutil
import statistics
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import DATA, FAULTY_PLUGIN, ROOT, output, run

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

TOKENIZER = ROOT / "examples/tokenizer.c"


@pytest.fixture
def projects(in_a_new_directory):
    for project, sources in {
        "a": [TOKENIZER, DATA / "clamp.c"],
        "b": [DATA / "inventory.c"],
    }.items():
        Path("code", project).mkdir(parents=True)
        for source in sources:
            shutil.copy(source, Path("code", project))
    return "code"


def choosing(name):
    def agent(_, info, env):
        action = env.action_names.index(name)
        return action if info["site"] != "module" and info["action_mask"][action] else 0

    return agent


def test_it_reports_what_the_plans_give_and_has_no_fallback_unless_asked(projects):
    names = passgym.list_programs(projects)
    applied = [passgym.apply(name, plan={"module": ["function(reg2mem)"]}) for name in names]
    result = passgym.evaluate(choosing("reg2mem"), projects, reward="final")
    ratio = statistics.geometric_mean(each.cost / each.baseline for each in applied)
    assert (result.programs, result.compiles, result.failed) == (3, 3, {})
    assert result.saving == pytest.approx(1 - ratio)
    assert result.interval[0] < result.saving < min(result.interval[1], 0)
    assert (result.baseline, result.cost) == tuple(
        map(sum, zip(*((a.baseline, a.cost) for a in applied), strict=True))
    )
    assert result.grew == {each.program: each.saving for each in applied if each.saving < 0}
    assert {name: row["programs"] for name, row in result.projects.items()} == {"a": 2, "b": 1}
    assert [line.split()[0] for line in str(result).splitlines()] == ["project", "a", "b", "all"]
    safe = passgym.evaluate(choosing("reg2mem"), projects, reward="final", fallback=True)
    assert (safe.grew, safe.saving >= 0) == ({}, True)


def test_the_compiles_of_forks_count():
    def agent(_, info, env):
        if "program" in info:
            for name in ["frame-pointer", "-disable-lsr", "no-minsize"]:
                env.fork().step(env.action_names.index(name))
        return 0

    assert passgym.evaluate(agent, TOKENIZER).compiles > 3
    assert passgym.evaluate(lambda _: 0, TOKENIZER).compiles == 1
    assert passgym.evaluate(lambda _: 0, TOKENIZER, observation="function_bytes").compiles > 3


def test_it_plays_any_environment_and_policy_file():
    env = gym.make("passgym/Size-v0", actions=["sroa"], horizon=1)
    assert (
        passgym.evaluate(lambda _: 0, TOKENIZER, env=env).cost
        == passgym.apply(TOKENIZER, passes="sroa").cost
    )
    top = passgym.suggest(TOKENIZER, tries=0).plan
    assert passgym.evaluate("size", TOKENIZER).cost == passgym.apply(TOKENIZER, plan=top).cost


def test_a_failure_is_reported_and_never_counted_as_a_result():
    rotate = passgym.PlanEnv().action_names.index("rotate")
    result = passgym.evaluate(lambda _: rotate, TOKENIZER)
    assert (result.saving, result.programs) == (None, 0)
    assert "illegal actions" in result.failed[str(TOKENIZER)]
    assert "no result for 1 program" in str(result)


def test_an_agent_cannot_gain_by_failing(projects):
    def picky(_, info, env):
        is_losing = "clamp" in info.get("program", "")
        return len(env.action_names) - 1 if is_losing else 0

    rules = {"actions": ["default", "test-fatal"], "plugins": [FAULTY_PLUGIN], "reward": "final"}
    result = passgym.evaluate(picky, projects, **rules)
    assert (result.saving, list(result.failed)) == (None, ["code/a/clamp.c"])
    assert result.projects["b"]["saving"] == 0
    safe = passgym.evaluate(picky, projects, fallback=True, **rules)
    assert (safe.saving, safe.runs[0]["strategy"]) == (0, "picky with fallback")


@pytest.mark.parametrize("copies", [1, 20])
def test_choices_that_break_the_contract_are_left_out_and_never_gain(copies):
    """Inlining costs f its jump. It gains with one call in g, and loses with 20."""
    Path("a.c").write_text(f"""int sink(int*);
        static void helper(int x, int mode) {{
            sink(&x); sink(&x); if (mode == 5) sink(&x + sink(0) * sink(&mode)); }}
        int f(int (*next)(int), int x) {{ helper(x, 0); return next(x); }}
        int g(int x) {{ {"helper(x, 9);" * copies} return x; }}""")
    action = passgym.PlanEnv().action_names.index("-inline-threshold=3000")
    result = passgym.evaluate(
        lambda _, info: action if info["action_mask"][action] else 0, "a.c", reward="final"
    )
    if copies > 1:
        assert (result.saving, result.failed["a.c"][:8]) == (None, "contract")
    else:
        assert (result.saving, list(result.left_out)) == (0, ["a.c"])
        assert "were left out in 1 program" in str(result)
        assert "the module are left out" in result.runs[0]["notes"][0]


def test_a_program_that_does_not_load_is_not_held_against_an_entry(projects):
    Path("code/a/empty.c").write_text("")
    result = passgym.evaluate(choosing("no-minsize"), projects, name="mine", output="mine.json")
    assert "such as code/a/empty.c" in str(result)
    assert "size on 3 programs" in output("passgym", "bench", "leaderboard", "mine.json")


def test_a_limit_holds_for_any_dataset(projects):
    assert len(passgym.list_programs("kernels-v0/test")) == 14
    assert passgym.list_programs(projects, limit=2) == passgym.list_programs(projects)[:2]
    assert len(passgym.benchmark(projects, "random", budget=1, seeds=1, limit=2).runs) == 2


def test_a_benchmark_says_how_often_it_fell_back(projects):
    def loses(evaluator, _):
        evaluator.evaluate([evaluator.action_names.index("reg2mem")])

    result = passgym.benchmark(projects, loses, budget=1, seeds=1)
    assert result.fallbacks == {"loses": 3}
    assert "fell back to clang: loses in 3 runs" in str(result)


def test_a_strategy_sees_the_program_observations_and_failures():
    seen = {}

    def looks(evaluator, _):
        seen["start"] = evaluator.program, evaluator.observe("instcount")[0], evaluator.evaluations
        plan = evaluator.plan_of([evaluator.action_names.index("sroa")])
        seen["after"] = evaluator.observe("instcount", plan)[0], evaluator.evaluations

    passgym.tune(TOKENIZER, strategy=looks, budget=5)
    assert seen == {"start": (str(TOKENIZER), 491, 0), "after": (323, 1)}


def test_the_leaderboard_ranks_true_claims_alone(projects):
    good, bad = choosing("no-minsize"), choosing("reg2mem")
    passgym.evaluate(good, projects, name="<b>good", output=["good.json", "good.csv"])
    passgym.evaluate(bad, projects, name="bad", output="bad.csv")
    passgym.evaluate(good, "code/b", name="picky", output="picky.json")
    passgym.benchmark(projects, "per-function", budget=20, seeds=1, store="search.db")
    files = ["bad.csv", "good.json", "search.db", "picky.json"]
    text = output("passgym", "bench", "leaderboard", *files)
    ranked = [line.split()[:2] for line in text.splitlines() if line[:1].isdigit()]
    assert ranked == [["1", "per-function"], ["2", "<b>good"], ["3", "bad"], ["1", "picky"]]
    page = Path("leaderboard.html").read_text()
    assert ("<b>good" in page, "<b>good" in html.unescape(page)) == (False, True)

    claims = json.loads(Path("good.json").read_text())
    claims["runs"][0]["cost"] -= 1
    Path("good.json").write_text(json.dumps(claims))
    passgym.evaluate(lambda _: -1, projects, name="broken", output="broken.json")
    files = ["good.json", "bad.csv", "broken.json"]
    result = run("passgym", "bench", "leaderboard", *files, "-o", "page.html")
    assert "NOT RANKED  broken.json" in result.stdout
    assert (result.returncode, "NOT RANKED  good.json" in result.stdout) == (1, True)
    assert "<td><b>good" not in html.unescape(Path("page.html").read_text())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_decision_log_loads_into_numpy(encoding):
    passgym.tune(TOKENIZER, policy="none", budget=15, decision_log="moves.jsonl")
    text = Path("moves.jsonl").read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    Path("saved as.jsonl").write_text(f"\n{text}\n", encoding=encoding, newline="\r\n")
    rows = passgym.load_decisions("saved as.jsonl")
    assert len(rows) == sum(len(line["edits"]) for line in lines)
    last, edit = rows[-1], lines[-1]["edits"][-1]
    assert (last["site"], last["choice"], last["gain"]) == (
        edit["site"],
        edit["choice"],
        lines[-1]["gain"],
    )
    assert (last["move"], last["edits"]) == (len(lines) - 1, len(lines[-1]["edits"]))
    np.testing.assert_allclose(rows["features"][-1], lines[-1]["features"], 1e-6)
    Path("new.jsonl").write_text(json.dumps(lines[0] | {"format_version": 2}))
    with pytest.raises(passgym.InputError, match=r"new\.jsonl:1: has format version 2"):
        passgym.load_decisions("new.jsonl")
    with pytest.raises(passgym.InputError, match="not a line of a trace"):
        next(passgym.load_episodes("moves.jsonl"))
