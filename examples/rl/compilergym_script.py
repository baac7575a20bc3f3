"""A greedy search as it would be written for CompilerGym. Only the imports differ."""

from itertools import islice

from passgym import compat as compiler_gym
from passgym.compat.wrappers import AutophaseActionSpace, CycleOverBenchmarks, TimeLimit

base = compiler_gym.make("llvm-autophase-ic-v0")
benchmarks = islice(base.datasets["kernels-v0/test"].benchmarks(), 2)
env = CycleOverBenchmarks(TimeLimit(AutophaseActionSpace(base), max_episode_steps=5), benchmarks)


def reward_of(action: int) -> float:
    with env.fork() as trial:
        return float(trial.step(action)[1])


with env, compiler_gym.CompilerEnvStateWriter(open("results.csv", "w")) as writer:
    for _ in range(2):
        observation, done = env.reset(), False
        while not done:
            observation, reward, done, info = env.step(
                max(range(env.action_space.n), key=reward_of)
            )
        writer.write_state(env.state)
        print(f"{env.benchmark}: {env.episode_reward:.3f} of -Oz's gain with {env.commandline()}")
