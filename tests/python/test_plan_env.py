import math
import pickle
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from episodes import at_random, finish, go_to, take, total
from helpers import CLANG, DATA, FAULTY_PLUGIN, ROOT, output, size

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

TOKENIZER = ROOT / "examples/tokenizer.c"
TWO = """int sink(int);
static int twice(int x) { return sink(x) + sink(x + 1) * sink(x + 2) - sink(9); }
static int once(int* a) { int t = 0; for (int i = 0; i < 4; i++) t += sink(a[i]); return t; }
int first(int x) { return twice(x) + twice(x + 5); }
int second(int* a, int n) { return n ? once(a) * sink(n) : sink(sink(3)); }
"""


def started(program=TOKENIZER, plan=None, **options):
    if program == TWO:
        (program := Path("two.c")).write_text(TWO)
    env = passgym.PlanEnv(**options)
    return env, env.reset(options={"program": program, "plan": plan})[1]


def sites_of(env, info):
    return [info["site"], *(info["site"] for _, info in finish(env, info)[:-1])]


def legal(env):
    return {
        name
        for name, is_legal in zip(env.action_names, env.action_masks(), strict=True)
        if is_legal
    }


def test_it_walks_the_module_the_largest_functions_with_their_calls_and_loops_and_the_module():
    assert sites_of(*started(TWO)) == [
        "module",
        *("second", "once:loop:1", "second:call:once:1"),
        "twice",
        *("first", "first:call:twice:1", "first:call:twice:2"),
        "module:last",
    ]
    assert sites_of(*started(TWO, max_sites=2)) == ["module", "second", "twice", "module:last"]


def test_doing_nothing_gives_clangs_object_and_no_reward():
    env, info = started()
    assert [reward for reward, _ in finish(env, info) if reward] == []
    assert env.plan["opening"] == ["baseline"]
    assert env.cost() == env.baseline_cost()


@pytest.mark.parametrize("reward", ["step", "final", "log", "final-log"])
@pytest.mark.parametrize("program", [TOKENIZER, DATA / "shapes.cpp"])
def test_rewards_add_up_to_the_written_objects_saving(program, reward):
    env, info = started(program, reward=reward)
    steps = finish(env, info, at_random(1))
    env.write("out.o")
    ratio = size("out.o") / env.baseline_cost()
    assert ratio != 1
    assert total(steps) == pytest.approx(-math.log(ratio) if "log" in reward else 1 - ratio)
    assert (total(steps[:-1]) == 0) == reward.startswith("final")
    assert sum(info.get("saved", 0) for _, info in steps) == env.baseline_cost() - size("out.o")
    assert steps[-1][1]["cost"] == size("out.o") == passgym.apply(program, plan=env.plan).cost
    assert (steps[-1][1]["compiles"] == 1) == reward.startswith("final")


def test_instructions_are_estimated_exactly_on_a_small_program():
    env, info = started(TWO, objective="instcount")
    steps = finish(env, info, at_random(3, 0.05))
    assert sum(reward != 0 for reward, _ in steps) >= 3
    assert steps[-1][0] == pytest.approx(0)


@pytest.mark.parametrize(
    ("site", "choice"),
    [
        ("second", "frame-pointer"),
        ("second", "reg2mem"),
        ("once:loop:1", "unroll-fully"),
        ("second:call:once:1", "inline=never"),
        ("second:call:once:1", "inline=no"),
        ("twice", "inline=always"),
        ("first", "level=O2"),
        ("first:call:twice:1", "inline=always"),
        ("first:call:twice:2", "inline=yes"),
    ],
)
def test_a_step_pays_about_what_the_whole_object_gains(site, choice):
    env, info = started(TWO)
    go_to(env, info, site)
    saved = take(env, choice)[4]["saved"]
    assert saved != 0
    assert saved == pytest.approx(env.baseline_cost() - env.cost(), abs=8)


@pytest.mark.parametrize("module", [[], ["frame-pointer", "likely=first", "tune=k8"]])
def test_many_choices_at_a_function_add_up_to_what_the_whole_object_gains(module):
    env, info = started(plan={"module": module})
    estimate = env.cost()
    go_to(env, info, "factor")
    choices = "likely=second no-minsize reg2mem frame-pointer without-gvn sroa tune=slm simplifycfg"
    for choice in choices.split():
        estimate -= take(env, choice)[4]["saved"]
        assert estimate == pytest.approx(env.cost(), abs=8), choice


def test_a_level_is_charged_for_aligning_the_function():
    Path("many.c").write_text("".join(f"int f{i}(int x) {{ return x; }}" for i in range(30)))
    env, _ = started("many.c")
    saved = take(env, "next")[4]["saved"]
    for _ in range(30):
        saved += take(env, "level=O1")[4]["saved"]
        env.step(0)
    assert saved == pytest.approx(env.baseline_cost() - env.cost(), rel=0.5)
    assert saved < 0


@pytest.mark.parametrize("target", ["i686-windows", "arm64-apple-macos", "riscv32", "wasm32"])
def test_functions_have_sizes_in_every_object_format(target):
    env, _ = started(TWO, flags=[f"--target={target}"])
    sizes = env.observe("function_bytes")
    assert ({"first", "second"} <= sizes.keys(), min(sizes.values()) > 0) == (True, True)


def test_a_table_is_not_charged_again_to_each_caller_that_inlines_its_user():
    Path("a.c").write_text("""int sink(int); static const int table[200] = {1, 2, 3, [199] = 4};
        int look(int i) { return sink(table[i]) + sink(table[i + 9]); }
        int f(int i) { return look(i) + 1; } int g(int i) { return look(i) * 3; }""")
    env, info = started("a.c")
    go_to(env, info, "look")
    saved = take(env, "inline=always")[4]["saved"]
    assert 0 != saved == pytest.approx(env.baseline_cost() - env.cost(), abs=16)


def test_a_function_is_never_taken_for_the_module():
    Path("a.c").write_text("int module(int x) { return x; }")
    first, function, last = sites_of(*started("a.c"))
    assert (first, function[:7], last) == ("module", "module@", "module:last")


ODD = """static int seen, table[] = {3, 1, 4}; __thread int own;
int sink(int);
static int pointed(int x) { return sink(x) + seen++ + own; }
int (*hook)(int) = pointed;
int target(int x) { return table[x] + sink(pointed(x)); }
int alias(int) __attribute__((alias("target")));
__attribute__((constructor)) static void early(void) { seen = sink(alias(2)); }
__attribute__((noinline, noreturn)) static void stop(const char* why, ...) { for (;;) sink(*why); }
struct Big { long a[9]; };
__attribute__((noinline)) static struct Big copy(struct Big b, int n) {
  b.a[n] = sink(n); return b; }
long jump(int i, struct Big* b) {
  static void* labels[] = {&&one, &&two};
  goto* labels[i];
one: stop("one", i);
two: return copy(*b, 2).a[i] + copy(*b, 2).a[1];
}
__asm__(".globl odd; odd: nop");
"""


@pytest.mark.parametrize("flags", [[], ["-g", "-fPIC"], ["--target=thumbv7em-none-eabi"]])
def test_any_function_can_be_priced_apart(flags):
    Path("odd.c").write_text(ODD)
    env, info = started("odd.c", flags=flags)
    while info["site"]:
        if info["site"].isidentifier() and info["site"] != "module":
            fork = env.fork()
            step = take(fork, "without-sroa")[4]
            assert "failure" not in step, step
            assert step["saved"] == pytest.approx(env.cost() - fork.cost(), abs=16)
        info = env.step(0)[4]


def test_masks_follow_the_site_and_a_decision_is_made_once():
    env, info = started(TWO)
    assert {"next", "-disable-lsr", "frame-pointer"} <= legal(env)
    assert not {"-enable-ipra", "rotate", "inline=never"} & legal(env)
    go_to(env, info, "second")
    assert {"without-licm", "tune=k8", "tune=slm"} <= legal(env)
    info = take(env, "tune=k8")[4]
    assert not {"tune=k8", "tune=slm", "-disable-lsr"} & legal(env)
    assert np.array_equal(info["action_mask"], env.action_masks())
    plan, mask = env.plan, env.action_masks()
    _, reward, terminated, _, info = take(env, "tune=slm")
    assert (reward, terminated, info["changed"], env.plan) == (0, False, False, plan)
    assert np.array_equal(mask, env.action_masks())
    assert legal(env) > {"next"}
    go_to(env, info, "once:loop:1")
    assert legal(env) == {"next", "rotate", "unroll-fully"}
    go_to(env, info, "twice")
    assert "without-licm" not in legal(env)


def test_the_first_actions_never_move():
    names = passgym.PlanEnv().action_names
    recorded = (DATA / "plan-actions.txt").read_text().split()
    assert list(names[: len(recorded)]) == recorded


def test_the_observation_shows_the_choices_that_hold_and_a_function_can_opt_out():
    env, info = started(TWO)
    holds = env.labels("site").index("holds:frame-pointer")
    assert take(env, "frame-pointer")[0][holds] == 1
    go_to(env, info, "second")
    assert env.observe("site")[holds] == 1
    assert take(env, "frame-pointer")[0][holds] == 0
    assert env.plan["sites"] == {"second": ["not:frame-pointer"]}


def test_the_module_shows_the_mean_of_what_its_functions_show():
    Path("a.c").write_text("int g(int); int leaf(int x) { return x; } int f() { return g(1) + 1; }")
    env, _ = started("a.c")
    places = [env.labels("site").index(name) for name in ("Smallness", "IsLeaf")]
    module, f, leaf = (
        seen[places] for seen in (env.observe("site"), env.step(0)[0], env.step(0)[0])
    )
    assert [*f, *leaf] == pytest.approx([20 / 23, 0, 20 / 21, 1])
    assert module == pytest.approx((f + leaf) / 2)


def test_a_function_shows_its_bytes_under_the_baseline():
    Path("a.c").write_text("int g(int); int f(int x, int y) { return g(1) * x + g(2) * y; }")
    output(*CLANG, "-Oz", "-c", "a.c")
    code = int(output("llvm-nm", "--print-size", "--defined-only", "a.o").split()[1], 16)
    entry = re.search(r"(\w+) \w+ FDE", output("llvm-dwarfdump", "--eh-frame", "a.o"))
    env, _ = started("a.c")
    take(env, "frame-pointer")
    seen = dict(zip(env.labels("site"), env.step(0)[0], strict=True))
    unwind = 128 * seen["BaselineUnwindBytes"]
    assert 4 + int(entry[1], 16) - unwind in (0, 4)  # The table's last entry is padded.
    assert 2 ** (16 * seen["BaselineBytes"]) - 1 == pytest.approx(code + unwind, abs=0.01)
    assert seen["BaselineUnwindShare"] == pytest.approx(min(2 * unwind / (code + unwind), 1))


def test_a_horizon_terminates_and_settles():
    env, _ = started(horizon=2)
    first = take(env, "frame-pointer")[1]
    _, reward, terminated, truncated, info = take(env, "-disable-lsr")
    assert (terminated, truncated) == (True, False)
    assert first + reward == pytest.approx(1 - info["cost"] / env.baseline_cost())
    with pytest.raises(passgym.InputError, match="call reset"):
        env.step(0)


def test_it_starts_from_a_plan_and_the_return_is_the_whole_saving():
    found = passgym.tune(TOKENIZER, budget=10)
    env, info = started(plan=found.plan)
    assert env.plan == found.plan
    assert total(finish(env, info)) == pytest.approx(found.saving)
    with pytest.raises(passgym.InputError, match="start from a plan"):
        passgym.PassEnv().reset(options={"plan": found.plan})


def test_a_choice_that_fails_is_not_made_and_the_episode_goes_on():
    options = {"actions": ["default", "test-fatal"], "plugins": [FAULTY_PLUGIN]}
    env, info = started(**options)
    gained = take(env, "no-minsize")[1]
    _, reward, terminated, _, info = env.step(len(env.action_names) - 1)
    assert (reward, terminated, info["failure"]["kind"]) == (0, False, "fatal_error")
    assert gained + total(finish(env, info)) == pytest.approx(gained)

    env, info = started(reward="final", **options)
    env.step(len(env.action_names) - 1)
    assert total(finish(env, info)) < -1
    assert env.cost() == env.baseline_cost()


BREACH = """void missing(void); int sink(int);
int dead(int x) { int y = x * 2; if (sink(y) > 0 && y - x - x) missing(); return y; }
int other(int x) { return sink(x) + sink(x + 1) * sink(x + 2) + sink(x + 3); }
"""


def test_a_site_that_breaks_the_contract_is_left_out_and_gains_nothing():
    Path("a.c").write_text(BREACH)
    env, info = started("a.c")
    rewards = []
    for site, choices in [
        ("other", ["frame-pointer"]),
        (
            "dead",
            [
                "without-sroa",
                "without-early-cse",
                "without-instcombine",
                "without-reassociate",
                "without-gvn",
                "without-correlated-propagation",
                "without-jump-threading",
            ],
        ),
    ]:
        info = go_to(env, info, site)
        rewards += [take(env, choice)[1] for choice in choices]
    unmended = env.fork().cost()
    steps = finish(env, info)
    last = steps[-1][1]
    assert (last["failure"]["kind"], "at dead are left out" in last["left_out"]) == (
        "contract",
        True,
    )
    assert env.plan["sites"] == {"other": ["frame-pointer"]}
    env.write("a.o")
    assert last["cost"] == size("a.o") < unmended
    assert sum(rewards) + total(steps) == pytest.approx(1 - unmended / env.baseline_cost())


@pytest.mark.parametrize("options", [{}, {"cache_mb": 0}, {"every_function": True, "max_sites": 3}])
def test_forks_and_pickles_go_on_alike(options):
    env, info = started(plan={"module": ["frame-pointer"]}, **options)
    rng = np.random.default_rng(0)

    def choose(info):
        rows = info["action_mask"].reshape(-1, len(env.action_names))
        actions = [0 if rng.random() < 0.2 else rng.choice(np.flatnonzero(row)) for row in rows]
        return actions if len(actions) > 1 else actions[0]

    for _ in range(9):
        info = env.step(choose(info))[4]
    copies = [env.fork(), pickle.loads(pickle.dumps(env))]
    is_over = False
    while not is_over:
        action = choose(info)
        *expected, info = env.step(action)
        for copy in copies:
            *got, their_info = copy.step(action)
            np.testing.assert_equal((got, their_info), (expected, info))
        is_over = expected[2]


def test_one_step_decides_every_function_and_pays_each():
    env, info = started(TWO, every_function=True, max_sites=4)
    frame, spill = map(env.action_names.index, ["frame-pointer", "reg2mem"])
    assert (env.action_space.shape, info["site"]) == ((5,), "module - - - -")
    assert env.step([0, frame, 0, 0, 0])[4]["site"] == "- second twice first -"
    _, reward, _, _, info = env.step([0, spill, frame, 0, frame])
    assert (info["site"], info["compiles"]) == ("- second twice - -", 1)
    assert reward == pytest.approx(sum(info["rewards"]))
    for row, (site, choice) in enumerate([("second", spill), ("twice", frame)], 1):
        alone, start = started(TWO)
        go_to(alone, start, site)
        assert info["rewards"][row] == pytest.approx(alone.step(choice)[1])
        assert info["rewards"][row] != 0
    assert env.step([0] * 5)[4]["site"] == "module:last - - - -"
    assert env.step([0] * 5)[2]
    with pytest.raises(passgym.InputError, match="5 actions"):
        env.step(0)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Plan", {"max_sites": 2}),
        ("Plan", {"max_sites": 2, "every_function": True}),
        ("Inline", {}),
    ],
)
def test_the_vector_environment_equals_gymnasiums(name, options):
    options |= {"dataset": [TOKENIZER, DATA / "inventory.c"]}
    native = gym.make_vec(f"passgym/{name}-v0", 3, num_workers=2, **options)
    sync = gym.make_vec(f"passgym/{name}-v0", 3, "sync", **options)
    assert native.action_space == sync.action_space
    np.testing.assert_equal(native.reset(seed=0), sync.reset(seed=0))
    rng, ends = np.random.default_rng(0), 0
    while ends < 4:
        masks = native.action_masks().reshape(*native.action_space.shape, -1)
        scores = masks * rng.random(masks.shape)
        actions = scores.argmax(-1) * (rng.random(masks.shape[:-1]) < 0.5)
        got = native.step(actions)
        np.testing.assert_equal(got, sync.step(actions))
        ends += got[2].sum()


def test_every_line_of_a_trace_is_an_episode():
    passgym.tune(TOKENIZER, budget=25, policy="none", trace="trace.jsonl")
    env = passgym.PlanEnv(reward="final")
    episodes = list(passgym.load_episodes("trace.jsonl"))
    assert len(episodes) > 20
    for episode in episodes:
        env.reset(options=episode.options)
        for action in episode.actions:
            assert env.action_masks()[action]
            _, _, terminated, _, info = env.step(action)
        assert (terminated, info["cost"]) == (True, episode.line["cost"])
    assert all(
        0 < sum(each.line["functions"].values()) < 2 * each.line["cost"] for each in episodes
    )
    assert any(episode.line["parent"] for episode in episodes)
    assert sum(np.count_nonzero(episode.actions) for episode in episodes) > 10 * len(episodes)


def test_options_convert_to_actions_in_any_order():
    env, _ = started()
    options = ["-disable-lsr", "-inline-threshold=20", "-apply-ext-tsp-for-size"]
    start, actions = env.episode_for({"module": options})
    assert (start["module"], [env.action_names[a] for a in actions if a]) == ([], options)


def test_an_episodes_own_plan_converts_to_actions_alone():
    env, info = started(reward="final")
    finish(env, info, at_random(2, 0.1))
    start, actions = env.episode_for(env.plan)
    assert (start["opening"], start["module"], start["sites"]) == (["baseline"], [], {})
    again, _ = started(reward="final")
    assert again.multistep(actions)[2]
    assert again.pipeline == env.pipeline


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "runtime"}, "size or instcount"),
        ({"start": "unoptimized"}, "starts at the baseline"),
        ({"max_sites": 0}, "max_sites"),
        ({"observation": "mlgo"}, "only Inline-v0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(passgym.InputError, match=message):
        passgym.PlanEnv(**options)
