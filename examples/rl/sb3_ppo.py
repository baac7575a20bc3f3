"""Stable-Baselines3's PPO on one environment, which needs no adapter."""

import argparse

import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import passgym  # noqa: F401 (it registers the environments)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=20_000)
steps = parser.parse_args().steps

env = Monitor(gym.make("passgym/InstCount-v0", actions="passes", horizon=15))
model = PPO("MlpPolicy", env, n_steps=256, seed=0).learn(steps)
mean, _ = evaluate_policy(model, env, n_eval_episodes=5, deterministic=False)
print(f"mean return: {mean:.3f}")
