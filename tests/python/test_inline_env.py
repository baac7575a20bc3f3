import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from episodes import at_random, finish, total
from helpers import CLANG, DATA, ROOT, output, size
from launching import launched

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

TOKENIZER = ROOT / "examples/tokenizer.c"
CHAIN = """int sink(int);
int leaf(int x) { return sink(x) + sink(x + 1) * sink(x + 2); }
int middle(int x) { return leaf(x) * leaf(x + 7); }
int top(int x) { return middle(x) + 1; }
"""


def started(program, **options):
    if program == CHAIN:
        (program := Path("chain.c")).write_text(CHAIN)
    env = passgym.InlineEnv(**options)
    return env, *env.reset(options={"program": program})


def by_default(info):
    return info["default_action"]


@pytest.mark.parametrize("program", [TOKENIZER, DATA / "inventory.c", DATA / "shapes.cpp"])
def test_following_the_default_gives_clangs_object(program):
    env, _, info = started(program)
    steps = finish(env, info, by_default)
    assert len(steps) > 3
    assert (total(steps), env.plan["sites"]) == (0, {})
    env.write("ours.o")
    output(*CLANG, "-Oz", "-c", program, "-o", "clang.o")
    assert size("ours.o") == size("clang.o")


def test_the_default_needs_no_guard_and_any_other_answer_has_them():
    Path("a.c").write_text(
        """int e(int); static int h(int x) { return x < 1 ? 1 : x; }
        int v; int f(int x) { int r = e(h(x)); v = v; return r; }
        int g(int x) { return h(x) + 1; }"""
    )
    env, _, info = started("a.c")
    other = env.fork()
    finish(env, info, by_default)
    finish(other, info, lambda info: 1 - info["default_action"])
    assert ["passgym-protect" in each.pipeline for each in (env, other)] == [False, True]


def test_a_call_is_named_by_what_it_was_inlined_through_and_stock_tools_replay_it():
    env, _, info = started(CHAIN)
    wanted = {"top:call:middle:1", "top:call:middle:1:leaf:2"}
    asked = [info["site"]]
    steps = finish(env, info, lambda info: int(info["site"] in wanted))
    assert asked + [info["site"] for _, info in steps[:-1]] == [
        "middle:call:leaf:1",
        "middle:call:leaf:2",
        "top:call:middle:1",
        "top:call:middle:1:leaf:2",
        "top:call:middle:1:leaf:1",
    ]
    assert env.plan["sites"] == {site: ["inline=yes"] for site in wanted}
    top = env.observe("ir").split("@top(")[1].split("}")[0]
    assert (top.count("@leaf("), top.count("@sink("), "passgym" in top) == (1, 3, False)
    assert total(steps[:-1]) == 0
    assert total(steps) == pytest.approx(1 - env.cost() / env.baseline_cost())

    result = passgym.apply("chain.c", plan=env.plan, output="applied.o")
    applied = Path("applied.o").read_bytes()
    Path("applied.o").unlink()
    output("sh", "-c", result.command)
    assert (Path("applied.o").read_bytes(), result.cost) == (applied, env.cost())
    sites = "".join(f"'{site}' = 'inline=yes'\n" for site in wanted)
    Path("passgym.toml").write_text(
        f"[[tuned]]\npattern = 'chain.c'\nopening = 'baseline'\n[tuned.sites]\n{sites}"
    )
    assert launched("", "-Oz", "-c", "chain.c") == applied


def features_from_clang(program):
    """What stock clang tells a model over its pipes, as the model follows the default."""
    for end in ("in", "out"):
        os.mkfifo(f"model.{end}")
    options = ["-enable-ml-inliner=release", "-inliner-interactive-channel-base=model"]
    options.append("-inliner-interactive-include-default")
    flags = [word for option in options for word in ("-mllvm", option)]
    with (
        subprocess.Popen([*CLANG, "-Oz", "-c", program, *flags]),
        Path("model.in").open("wb", buffering=0) as answers,
        Path("model.out").open("rb") as questions,
    ):
        names = [feature["name"] for feature in json.loads(questions.readline())["features"]]
        rows = []
        while line := questions.readline():
            if "observation" in json.loads(line):
                rows.append(np.frombuffer(questions.read(8 * len(names) + 1)[:-1], np.int64))
                answers.write(rows[-1][-1].tobytes())
    return names, rows


def test_the_features_are_those_that_clang_gives_mlgo():
    names, rows = features_from_clang(TOKENIZER)
    env, seen, info = started(TOKENIZER)
    assert env.labels("mlgo") == names[:-1]
    ours, is_over = [], False
    while not is_over:
        ours.append([*seen, info["default_action"]])
        seen, _, is_over, _, info = env.step(info["default_action"])
    differs = np.array(ours) != rows
    # LLVM's advisor goes on with a cached count after a use has gone.
    assert differs[:, names.index("callee_users")].mean() < 0.2
    assert not np.delete(differs, names.index("callee_users"), axis=1).any()


@pytest.mark.parametrize("seed", range(3))
def test_any_answers_give_a_program_that_works(seed):
    env = passgym.InlineEnv(
        dataset=["kernels-v0/parser", "kernels-v0/structs", "kernels-v0/sorting"]
    )
    _, info = env.reset(seed=seed)
    assert info["site"] != "module"
    steps = finish(env, info, at_random(seed, 0))
    assert "failure" not in steps[-1][1]
    assert env.check()
    assert passgym.apply(info["program"], plan=env.plan).cost == steps[-1][1]["cost"]


def test_a_named_program_with_no_call_has_one_idle_step():
    Path("a.c").write_text("int f(int x) { return x + 1; }")
    env, seen, _ = started("a.c")
    assert not seen.any()
    assert env.step(1)[1:4] == (0, True, False)


def test_what_the_source_settles_is_not_asked_about():
    Path("a.c").write_text(
        """int sink(int);
        __attribute__((noinline)) static int never(int x) { return sink(x); }
        __attribute__((always_inline)) static int always(int x) { return sink(x) * sink(1); }
        __attribute__((weak)) int weak(int x) { return x; }
        int large(int x) { int a[1000]; a[x] = sink((long)a); return sink(a[2]); }
        int f(int x) { return never(x) + always(x) + weak(x) + large(x); }"""
    )
    assert started("a.c")[2]["site"] == "module"


def test_a_call_is_not_asked_about_if_inlining_it_would_cost_a_jump():
    env, _, info = started(DATA / "escaping-local.c")
    asked = [info["site"]]
    steps = finish(env, info, lambda _: 1)
    asked += [info["site"] for _, info in steps[:-1]]
    assert "failure" not in steps[-1][1]
    assert [site for site in asked if "helper" in site] == ["plain:call:helper:1"]


def test_saying_yes_to_all_stays_within_bounds():
    lines = ["int sink(int); int f0(int x) { return sink(x) + sink(x + 1) * sink(2); }"]
    lines += [f"int f{n + 1}(int x) {{ return f{n}(x) * f{n}(x + 1); }}" for n in range(30)]
    Path("a.c").write_text("\n".join(lines))
    env, _, info = started("a.c", objective="instcount")
    steps = finish(env, info, lambda _: 1)
    assert "failure" not in steps[-1][1]
    assert env.baseline_cost() < env.cost() < 4000


@pytest.mark.parametrize("cache_mb", [0, 64])
def test_forks_and_pickles_go_on_alike(cache_mb):
    env, _, info = started(TOKENIZER, cache_mb=cache_mb)
    env.multistep([1, 0, 1])
    fork, loaded, other = env.fork(), pickle.loads(pickle.dumps(env)), env.fork()
    other.step(1)
    expected = finish(env, info, at_random(0, 0))
    for copy in (fork, loaded):
        np.testing.assert_equal(finish(copy, info, at_random(0, 0)), expected)
