"""Trains MaskablePPO on Plan-v0, and notes its saving on held-out code as it learns."""

import argparse
import csv
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnvWrapper

import passgym
from passgym.sb3 import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=float, default=30, help="no round starts after so many")
parser.add_argument("--train", default="corpus-v0/train")
parser.add_argument("--validation", default="corpus-v0/validation")
parser.add_argument("--limit", type=int, default=24, help="validation programs")
parser.add_argument("--round", type=int, default=51_200, help="steps between two evaluations")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--output", type=Path, default=Path("ppo"), help="for OUTPUT.zip and .csv")
arguments = parser.parse_args()
start = time.monotonic()


def minutes() -> float:
    return (time.monotonic() - start) / 60


def instructive(dataset: str) -> list[str]:
    """A module of one function teaches nothing about functions, and a large one is slow."""
    counter = passgym.PlanEnv(objective="instcount")

    def suits(program: str) -> bool:
        counter.reset(options={"program": program})
        return counter.cost() <= 800 and counter.observe("ir").count("\ndefine ") > 1

    programs = passgym.list_programs(dataset)
    return list(filter(suits, programs)) or programs


class InPercent(VecEnvWrapper):  # type: ignore[misc]
    """The reward to learn from. Evaluation has the environment's own."""

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: Any) -> None:
        self.is_choice = actions != 0
        self.venv.step_async(actions)

    def step_wait(self) -> Any:
        seen, rewards, dones, infos = self.venv.step_wait()
        # A few choices double the code. Unclipped, they would drown the many that save 1%.
        percent = np.clip(100 * rewards, -4, 4)
        # Most choices change nothing. A charge for each leaves more time for other sites.
        return seen, percent - 0.02 * self.is_choice, dones, infos


validation = passgym.list_programs(arguments.validation)
validation = validation[:: max(len(validation) // arguments.limit, 1)][: arguments.limit]
train = instructive(arguments.train)
# With fewer sites, episodes seldom come to a call, and the policy does not learn what to do there.
env = make_vec_env("passgym/Plan-v0", 32, arguments.seed, dataset=train, max_sites=8, reward="log")

torch.set_num_threads(1)  # The compiler has more use for the cores.
model = MaskablePPO(
    "MlpPolicy",
    InPercent(env),
    n_steps=16,
    batch_size=256,
    n_epochs=4,
    learning_rate=lambda _: 2e-3 * max(1 - minutes() / max(arguments.minutes, 1), 0.03),
    ent_coef=0.03,
    gamma=0,  # A step is paid at once for what it saves.
    policy_kwargs={"net_arch": [128]},
    seed=arguments.seed,
)

best = -math.inf  # Also the saving of a model that fails on a program.
with arguments.output.with_suffix(".csv").open("w") as file:
    curve = csv.writer(file)
    curve.writerow(["minutes", "steps", "saving"])
    while model.num_timesteps == 0 or minutes() < arguments.minutes:
        model.learn(arguments.round, reset_num_timesteps=False)
        result = passgym.evaluate(model, validation)
        saving = -math.inf if result.saving is None else result.saving
        curve.writerow([f"{minutes():.1f}", model.num_timesteps, f"{saving:.4f}"])
        file.flush()
        print(f"{minutes():.1f} min, {model.num_timesteps} steps: {saving:.1%}", flush=True)
        if saving >= best:
            best = saving
            model.save(arguments.output, exclude=["learning_rate", "lr_schedule"])
