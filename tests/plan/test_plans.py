"""Plans as users meet them: in reports, in files, in stock tools and in strategies of their own."""

import json
import re
import shlex
from pathlib import Path

import pytest
from helpers import CLANG, DATA, FAULTY_PLUGIN, output, report, run, size

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")
INVENTORY = str(DATA / "inventory.c")
X86 = ["--target=x86_64-linux-gnu"]


def source(text):
    Path("a.c").write_text(text)
    return "a.c"


def bodies(program, flags=X86, **plan):
    """Each function's assembly under the plan."""
    passgym.apply(program, plan=plan, flags=flags, output="a.s")
    text = re.sub(r"\.LBB\d+_|#.*", "", Path("a.s").read_text())
    return dict(re.findall(r"^(\w+):(.*?)^\.Lfunc_end", text, re.M | re.S))


@pytest.mark.filterwarnings("ignore:.* is left out for:passgym.InputWarning")
@pytest.mark.parametrize("command", ["tune", "suggest"])
def test_a_reported_plan_replays_by_every_route(command):
    name = "my (1), 50%.o"
    found = report(command, INVENTORY, "-o", name, *["--budget=40"] * (command == "tune"))
    written = Path(name).read_bytes()
    Path("plan.json").write_text(json.dumps(found["plan"]))
    Path("report.json").write_text(json.dumps(found))
    for file in ["plan.json", "report.json", name + ".plan.json"]:
        assert report("apply", INVENTORY, "--plan", file, "-o", "b.o")["plan"] == found["plan"]
        assert Path("b.o").read_bytes() == written
    assert passgym.apply(INVENTORY, plan=found["plan"]).cost == found["cost"] < found["baseline"]
    Path(name).unlink()
    output("sh", "-c", found["command"])
    assert Path(name).read_bytes() == written
    assert len(found["command"]) < 2000 < len(found["passes"])


def test_without_an_output_the_command_is_short_and_nothing_is_left_here(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSGYM_CACHE", str(tmp_path / "cache"))
    found = report("suggest", INVENTORY)
    assert len(output("passgym", "suggest", INVENTORY)) < 3500
    assert list(Path().iterdir()) == []
    output("sh", "-c", found["command"])
    assert size("inventory.o") == found["cost"]
    monkeypatch.setenv("PASSGYM_CACHE", str(Path("inventory.o").resolve()))
    spelled_out = report("suggest", INVENTORY)["command"]
    assert found["passes"] in spelled_out


def test_a_plan_may_be_longer_than_any_argument():
    names = [f"a_function_with_a_rather_long_name_{i}" for i in range(1200)]
    program = source("".join(f"int {name}(int a) {{ return a / 7; }}\n" for name in names))
    plan = {"sites": dict.fromkeys(names, "without-instcombine no-minsize")}
    result = passgym.apply(program, plan=plan, output="a.o")
    assert len(result.passes) > 200_000
    assert max(map(len, result.opt_args)) < 1000
    assert result.cost > result.baseline
    Path("a.o").unlink()
    output("sh", "-c", result.command)
    assert size("a.o") == result.cost


def test_a_missing_plan_file_fails_the_command():
    found = report("suggest", INVENTORY, "-o", "a.o")
    Path("a.o.plan.json").unlink()
    result = run("sh", "-c", found["command"])
    assert result.returncode != 0
    assert "a.o.plan.json" in result.stderr


def test_calls_are_inlined_one_by_one():
    program = source("""
        void use(int);
        __attribute__((noinline)) void kept(int a) { use(a); use(a); }
        void big(int a) { use(a); use(a + 1); use(a + 2); use(a + 3); use(a * a); }
        int tiny(int a) { return a + 1; }
        int x;
        void f(int a) { big(a); use(7); big(2); kept(1); x = tiny(a); x ^= tiny(a * 9); }""")

    def calls(sites):
        return re.findall(r"call\w*\s+(\w+)", bodies(program, sites=sites)["f"])

    assert calls({}) == ["big", "use", "big", "kept"]
    assert calls({"f:call:big:2": "inline=always"}) == ["big", *["use"] * 6, "kept"]
    assert calls({"f:call:tiny:1": "inline=never"})[4:] == ["tiny"]
    assert calls({"f:call:kept:1": "inline=always"}) == calls({})


LOOPS = """
    void use(int);
    void f(void) {
      for (int i = 0; i < 5; i++) use(i);
      for (int i = 0; i < 7; i++) use(i);
    #pragma nounroll
      for (int i = 0; i < 3; i++) use(i);
    }
    static void inner(void) { for (int i = 0; i < 4; i++) use(i); }
    void g(void) { inner(); }"""


def test_one_loop_is_unrolled_or_rotated_even_after_inlining():
    program = source(LOOPS)
    plain = bodies(program)
    for site, function, uses in [("f:loop:1", "f", 7), ("f:loop:2", "f", 9), ("f:loop:3", "f", 3)]:
        assert bodies(program, sites={site: "unroll-fully"})[function].count("use") == uses
    inlined = bodies(program, sites={"inner:loop:1": "unroll-fully"})
    assert (inlined["g"].count("use"), inlined["f"]) == (4, plain["f"])
    rotated = bodies(program, sites={"f:loop:2": "rotate"})["f"]
    assert rotated.count("jmp") == plain["f"].count("jmp") - 1


@pytest.mark.parametrize("level", ["O1", "O2", "Os"])
def test_a_function_at_another_level_has_that_levels_code(level):
    program = source(
        LOOPS + "int h(int* p) { int t = 0; for (int i = 0; i < 64; i++) t += p[i]; return t; }"
    )
    mixed = bodies(program, sites={"h": f"level={level}"})
    stock = output(*CLANG, *X86, f"-{level}", "-S", program, "-o", "-")
    stock = re.search(r"^h:(.*?)^\.Lfunc_end", stock, re.M | re.S)[1]

    def opcodes(body):
        return sorted(re.findall(r"^\t([a-z]\w*)", body, re.M))

    assert opcodes(mixed["h"]) == opcodes(stock) != opcodes(bodies(program)["h"])
    assert mixed["f"] == bodies(program)["f"]


def test_a_back_end_pass_is_skipped_on_one_function_as_its_option_does_on_all():
    plain, without = bodies(INVENTORY), bodies(INVENTORY, module="-disable-block-placement")
    first, *others = [name for name in plain if plain[name] != without[name]]
    assert others
    assert bodies(INVENTORY, sites={first: "skip-block-placement"}) == plain | {
        first: without[first]
    }
    exempt = bodies(
        INVENTORY, module="skip-block-placement", sites={first: "not:skip-block-placement"}
    )
    assert exempt == without | {first: plain[first]}


def test_llvm_asks_about_every_pass_that_can_be_skipped():
    asked = run(*CLANG, *X86, "-Oz", "-c", INVENTORY, "-mllvm", "-opt-bisect-limit=99999").stderr
    skips = []
    passgym.tune(INVENTORY, flags=X86, strategy=lambda e, _: skips.extend(e.module_choices))
    skips = [name.removeprefix("skip-") for name in skips if name.startswith("skip-")]
    assert len(skips) > 10
    assert [name for name in skips if f" {name} on function (" not in asked] == []


def test_a_plan_survives_an_edit_and_says_what_no_longer_matches():
    plan = {"sites": {"gone": "sink", "f:loop:9": "rotate", "inner:loop:1": "unroll-fully"}}
    with pytest.warns(passgym.InputWarning, match="2 sites of the plan.*: f:loop:9, gone"):
        assert bodies(source("int x(void) { return 1; }" + LOOPS), **plan)["g"].count("use") == 4


def test_a_slot_that_the_opening_lacks_is_named():
    with pytest.warns(passgym.InputWarning, match="do nothing: sink@gvn.9, without-gvm$"):
        passgym.apply(INVENTORY, plan={"module": "without-gvm sink@gvn.9 sink@gvn.1 without-gvn"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "p.json: not JSON"),
        ('{"module": "frame-pointr"}', "frame-pointr"),
        ('{"module": "-print-after-all"}', "harmless"),
        ('{"sites": {"main": "globaldce"}}', "no choice for a function"),
    ],
)
def test_a_bad_plan_is_refused_and_writes_nothing(text, cause):
    Path("p.json").write_text(text)
    result = run("passgym", "apply", INVENTORY, "--plan", "p.json", "-o", "a.o")
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    assert [file.name for file in Path().iterdir()] == ["p.json"]


def test_a_python_strategy_learns_each_functions_cost_for_one_unit():
    def strategy(evaluator, rng):
        plain = evaluator.evaluate_plan({})
        assert (plain.cost, evaluator.evaluations) == (evaluator.baseline_cost, 0)
        assert {"inline=always", "rotate"} <= {c for cs in evaluator.sites.values() for c in cs}
        assert "gvn.1" in evaluator.slots
        largest = max(plain.functions, key=plain.functions.get)
        tried = evaluator.evaluate_plan({"sites": {largest: ["reg2mem"]}})
        assert evaluator.evaluations == 1
        assert [f for f in plain.functions if tried.functions[f] > plain.functions[f]] == [largest]
        with pytest.raises(passgym.InputError, match="not among this search's choices"):
            evaluator.evaluate_plan({"opening": ["passgym-fast-math<fast>", "baseline"]})
        evaluator.evaluate_plan(evaluator.usual_plan)
        assert evaluator.evaluate(evaluator.best) == evaluator.best_cost < plain.cost
        assert evaluator.best_plan["module"]

    assert passgym.tune(INVENTORY, strategy=strategy, budget=4).saving > 0


def test_the_decision_log_has_the_gain_that_a_move_gave():
    passgym.tune(INVENTORY, policy="none", budget=50, decision_log="log.jsonl", trace="t.jsonl")
    moves = [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()]
    costs = [json.loads(line)["cost"] for line in Path("t.jsonl").read_text().splitlines()]
    of_module = [move for move in moves if move["function"] is None]
    assert 5 < len(of_module) < len(moves) / 2
    assert all(move["cost"] - move["gain"] == costs[move["evaluation"] - 1] for move in of_module)
    assert any(move["gain"] > 0 and move["function"] for move in moves)
    assert len({len(move["features"]) for move in moves}) == 1


def test_verbose_shows_each_candidate_and_why_one_was_rejected():
    Path("actions.txt").write_text("gvn\ntest-break\n")
    options = shlex.split(f"--budget 12 --actions actions.txt --plugin '{FAULTY_PLUGIN}' --verbose")
    result = run("passgym", "tune", INVENTORY, "--json", *options)
    lines = re.findall(r"^ +(\d+) (\d+ bytes|rejected)", result.stderr, re.M)
    assert [int(number) for number, _ in lines] == [
        *range(1, json.loads(result.stdout)["evaluations"] + 1)
    ]
    assert re.search(r"rejected: .*test-break.*\n +invalid", result.stderr)


def test_a_copy_of_the_search_file_steers_the_search(monkeypatch):
    text = (DATA / "../../search/search.toml").read_text()
    Path("mine.toml").write_text(
        re.sub(r'usual = """.*?"""', 'usual = "no-red-zone"', text, flags=re.S)
    )
    monkeypatch.setenv("PASSGYM_SEARCH", "mine.toml")
    first = run("passgym", "tune", INVENTORY, "--policy=none", "--budget=1", "-v", "--", *X86)
    assert "no-red-zone\n" in first.stderr
    Path("mine.toml").write_text(text.replace("drift = ", "drift = -"))
    assert re.search(r"mine.toml:\d+: round.drift", run("passgym", "tune", INVENTORY).stderr)
