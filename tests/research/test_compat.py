import io
import itertools
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import CLANG, DATA, ROOT, output, size

import passgym
from passgym import compat
from passgym.compat import wrappers
from passgym.compat.envs.llvm import ClangInvocation, make_benchmark
from passgym.compat.errors import NotPortedError
from passgym.compat.spaces import Reward

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

PROGRAM = str(DATA / "inventory.c")
MEM2REG, INSTCOMBINE, SIMPLIFYCFG = 103, 53, 10


def instructions(ir):
    return len(re.findall(r"^  (?![ \]])", ir, re.M))


@pytest.mark.parametrize("name", compat.COMPILER_GYM_ENVS)
def test_every_id_steps_with_four_values(name):
    with compat.make(name) as env:
        first = env.reset()
        observation, reward, done, info = env.step(env.action_space["-mem2reg"])
        assert (done, info["action_had_no_effect"]) == (False, False)
        assert env.step(MEM2REG)[3]["action_had_no_effect"]
        assert (reward is None) if name == "llvm-v0" else (reward == env.episode_reward > 0)
        if "-autophase" in name or "-ir" in name:
            assert observation in env.observation_space
            assert not np.array_equal(first, observation)


def test_the_actions_are_in_order_and_each_runs():
    env = compat.make("llvm-v0", benchmark=PROGRAM)
    flags = env.action_space.flags
    assert len(flags) == 124
    assert [flags[i] for i in (0, 10, 53, 103, 123)] == [
        "-add-discriminators", "-simplifycfg", "-instcombine", "-mem2reg", "-mergereturn"
    ]  # fmt: skip
    for action in range(124):
        env.reset()
        assert not env.step(action)[2], flags[action]
    with pytest.raises(ValueError, match="0 to 123"):
        env.step(124)


def test_costs_are_stock_clangs_and_rewards_follow_the_formulas():
    env = compat.make("llvm-ic-v0", benchmark=PROGRAM)
    env.reset()
    for level in ["Oz", "O3"]:
        ir = output(*CLANG, f"-{level}", "-S", "-emit-llvm", PROGRAM, "-o", "-")
        output(*CLANG, f"-{level}", "-c", PROGRAM, "-o", "plain.o")
        assert env.observation[f"IrInstructionCount{level}"] == instructions(ir)
        assert env.observation[f"ObjectTextSize{level}"] == size("plain.o")
    first, oz, o3 = (env.observation[f"IrInstructionCount{each}"] for each in ["", "Oz", "O3"])
    names = [f"IrInstructionCount{each}" for each in ["", "Norm", "O3", "Oz"]]
    (now,), rewards, *_ = env.multistep([MEM2REG, INSTCOMBINE], ["IrInstructionCount"], names)
    assert now == instructions(env.ir) == env.observation.InstCountDict()["TotalInstsCount"]
    scales = [1, first, max(first - o3, 1), first - oz]
    assert rewards == pytest.approx([(first - now) / scale for scale in scales])
    assert env.reward["IrInstructionCount"] == 0
    env.reset()
    env.send_param("llvm.apply_baseline_optimizations", "-Oz")
    assert env.reward["IrInstructionCountOz"] == 1
    env.reset()
    env.send_param("llvm.apply_baseline_optimizations", "-O3")
    assert env.observation["IrInstructionCount"] == o3 != oz
    env.send_param("llvm.apply_baseline_optimizations", "-Oz", resend_on_reset=True)
    assert env.reset(observation_space="IrInstructionCount") == oz


def test_every_observation_can_be_read_and_derived():
    env = compat.make("llvm-v0")
    env.reset()
    env.runtime_observation_count = 3
    seen = {name: env.observation[name] for name in env.observation.spaces}
    assert seen["Programl"].number_of_nodes() == len(seen["ProgramlJson"]["nodes"])
    assert (seen["Runtime"].shape, seen["InstCountNorm"].shape) == ((3,), (69,))
    assert (len(seen["IrSha1"]), seen["IsRunnable"]) == (40, 1)
    env.observation.add_derived_space(id="Lines", base_id="Ir", translate=lambda ir: ir.count("\n"))
    env.observation_space = "Lines"
    assert env.step(MEM2REG)[0] == env.ir.count("\n") < seen["Ir"].count("\n")


class Blocks(Reward):
    def __init__(self):
        super().__init__(name="blocks", observation_spaces=["InstCount"])

    def reset(self, benchmark, observation_view):
        self.previous = observation_view["InstCount"][1]

    def update(self, actions, observations, observation_view):
        drop, self.previous = self.previous - observations[0][1], observations[0][1]
        return drop


def test_a_fork_goes_its_own_way_with_its_own_reward():
    env = compat.make("llvm-v0", benchmark=PROGRAM)
    env.reward.add_space(Blocks())
    env.reset(reward_space="blocks")
    env.step(MEM2REG)
    with env.fork() as fork:
        gain = fork.step(SIMPLIFYCFG)[1]
        assert (fork.actions, env.actions) == ([MEM2REG, SIMPLIFYCFG], [MEM2REG])
    assert env.episode_reward == 0
    assert pickle.loads(pickle.dumps(env)).step(SIMPLIFYCFG)[1] == gain
    assert env.step(SIMPLIFYCFG)[1] == gain > 0


def test_a_failure_ends_the_episode_and_takes_back_the_return():
    env = compat.make("llvm-autophase-ic-v0", benchmark=PROGRAM, max_growth=1)
    env.reset()
    gained = env.step(MEM2REG)[1]
    observation, reward, done, info = env.multistep([27, 57] * 10)
    assert (done, reward, observation.any()) == (True, -gained, False)
    assert "grew" in info["error_details"]
    with pytest.raises(ValueError, match="call reset"):
        env.step(0)
    assert env.reset().any()


def test_make_benchmark_links_its_inputs_and_needs_them_no_more():
    Path("a.c").write_text("int b(void); int a(void) { return b() + N; }")
    Path("b.c").write_text("int b(void) { return N; }")
    env = compat.make("llvm-ic-v0")
    both = env.make_benchmark([Path("a.c"), ClangInvocation(["b.c", "-DN=41"])], copt=["-DN=1"])
    for source in Path().glob("*.c"):
        source.unlink()
    with pytest.raises(passgym.InputError, match="notes"):
        make_benchmark([PROGRAM, "notes.txt"])
    env.reset(benchmark=both.uri)
    env.send_param("llvm.apply_baseline_optimizations", "-O3")
    assert "ret i32 42" in env.ir
    assert env.observation["IrInstructionCountO3"] == 2
    env.reset(benchmark=make_benchmark(env.write_bitcode("module.bc")))
    assert "ret i32 42" in env.ir


def test_bitcode_can_be_written_to_the_home_folder(monkeypatch, tmp_path):
    env = compat.make("llvm-v0")
    env.reset(benchmark=make_benchmark(PROGRAM))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert env.write_bitcode("~/program.bc") == tmp_path / "program.bc"
    assert (tmp_path / "program.bc").read_bytes().startswith(b"BC")


def test_datasets_are_walked_lazily():
    datasets = compat.make("llvm-v0").datasets
    endless = datasets["generator://kernels-v0/test"]
    uris = list(itertools.islice(endless.benchmark_uris(), 200))
    assert (len(set(uris)), endless.size) == (200, float("inf"))
    assert endless.benchmark(uris[0]).uri.dataset == "kernels-v0"
    assert len({endless.random_benchmark(np.random.default_rng(i % 2)) for i in range(4)}) == 2
    folder = datasets[ROOT / "examples/make-library"]
    assert folder.size == len(list(folder.benchmarks())) == 5


@pytest.mark.parametrize(
    ("use", "alternative"),
    [
        (lambda env: env.reset(benchmark="cbench-v1/qsort"), "corpus-v0/test"),
        (lambda env: env.datasets["benchmark://npb-v0"], "corpus-v0/test"),
        (lambda env: env.observation["Inst2vec"], "Tokens"),
        (lambda env: env.reset(reward_space="TextSizeOz"), "ObjectTextSize"),
        (lambda env: compat.make("gcc-v0"), "llvm-v0"),
    ],
)
def test_what_cannot_carry_over_names_the_alternative(use, alternative):
    with pytest.raises(NotPortedError, match=alternative):
        use(compat.make("llvm-v0"))


def test_results_go_through_csv_and_validate():
    env = compat.make("llvm-ic-v0", benchmark=shutil.copy(PROGRAM, "a, b.c"))
    env.reset()
    env.multistep([MEM2REG, INSTCOMBINE])
    text = io.StringIO()
    compat.CompilerEnvStateWriter(text).write_state(env.state)
    assert text.getvalue().startswith("benchmark,reward,walltime,commandline\n")
    saved = "\ufeff" + text.getvalue().replace("\n", "\r\n\r\n").replace("reward", " Reward")
    (state,) = compat.CompilerEnvStateReader(io.StringIO(saved))
    assert state.commandline == "opt -mem2reg -instcombine input.bc -o output.bc"
    assert compat.make("llvm-ic-v0").validate(state).okay()
    assert not compat.make("llvm-v0").validate(state).okay()
    state.reward += 0.01
    assert "the reward is" in env.validate(state).error_details
    with pytest.raises(passgym.InputError, match=":3:"):
        list(compat.CompilerEnvStateReader(io.StringIO(text.getvalue() + "x,high,1,opt")))


def test_the_papers_stack_of_wrappers():
    env = wrappers.AutophaseActionSpace(compat.make("llvm-ic-v0"))
    env = wrappers.CommandlineWithTerminalAction(wrappers.AutophaseNormalizedFeatures(env))
    env = wrappers.ClampedReward(wrappers.ConcatActionsHistogram(env, 3), max=0.1)
    env = wrappers.CycleOverBenchmarks(wrappers.TimeLimit(env, 3), [PROGRAM, DATA / "clamp.c"])
    assert env.reset().shape == env.observation_space.shape == (56 + 43,)
    action = env.action_space["-mem2reg"]
    observation, reward, done, _ = env.step(action)
    assert observation in env.observation_space
    assert observation[[51, 56 + action]] == pytest.approx([1, 1 / 3])
    assert 0.1 < reward == pytest.approx(env.episode_reward)
    assert reward < 0.101
    assert (env.actions, env.unwrapped.actions, done) == ([action], [MEM2REG], False)
    assert env.fork().step(42)[3]["terminal_action"]
    observation, _, done, info = env.multistep([0, 0])
    assert (done, info["TimeLimit.truncated"], observation[-1]) == (True, True, 0)
    names = [(env.reset(), Path(env.benchmark.uri).name)[1] for _ in range(2)]
    assert names == ["clamp.c", "inventory.c"]


def test_a_wrapper_of_ones_own_forks_seeds_and_maps_actions():
    class Remembering(wrappers.ConstrainedCommandline):
        def __init__(self, env):
            super().__init__(env, ["-mem2reg", "-gvn", "-sroa"])
            self.history = []

        def action(self, action):
            self.history.append(action)
            return super().action(action)

    env = Remembering(compat.make("llvm-v0"))
    env.reset()
    env.fork().step(np.array([1, 2]))
    env.raw_step([0], [], [])
    assert (env.history, env.unwrapped.actions) == ([0], [MEM2REG])
    draws = [(env.seed(1), [env.action_space.sample() for _ in range(20)]) for _ in range(2)]
    assert draws[0] == draws[1]
    assert isinstance(env, compat.CompilerEnv)
    assert np.array(3) in compat.spaces.Scalar("count", min=0, dtype=int)


def test_each_way_to_choose_benchmarks():
    def names(env, count):
        return "".join((env.reset(), env.benchmark.uri[-1])[1] for _ in range(count))

    env = compat.make("llvm-v0")
    uris = [f"kernels-v0/hashing/{seed}" for seed in (1, 2)]
    assert names(wrappers.CycleOverBenchmarksIterator(env, lambda: uris), 3) == "121"
    assert set(names(wrappers.RandomOrderBenchmarks(env, uris, np.random.default_rng(0)), 6)) == {
        "1",
        "2",
    }
    once = wrappers.IterateOverBenchmarks(env, uris)
    assert names(once.fork(), 2) == names(once, 2) == "12"
    for spent in [once, wrappers.CycleOverBenchmarksIterator(env, list)]:
        with pytest.raises(StopIteration):
            spent.reset()


def test_the_runtime_reward_pays_seconds():
    base = compat.make("llvm-v0", benchmark=make_benchmark(ROOT / "examples/gemm.toml"))
    env = wrappers.RuntimePointEstimateReward(
        base, runtime_count=2, estimator=lambda t: len(t) / next(clock)
    )
    clock = itertools.count(1)
    env.reset()
    assert "minsize" not in env.ir
    assert env.step(MEM2REG)[1] == 2 / 1 - 2 / 2
    with pytest.raises(passgym.InputError, match="cannot be run"):
        env.reset(benchmark=PROGRAM)
