"""Trains MaskablePPO on Plan-v0, and notes its saving on held-out code as it learns."""

import argparse
import csv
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
parser.add_argument("--minutes", type=float, default=50, help="of training")
parser.add_argument("--train", default="corpus-v0/train")
parser.add_argument("--validation", default="corpus-v0/validation")
parser.add_argument("--limit", type=int, default=24, help="validation programs")
parser.add_argument("--rounds", type=int, default=5, help="each ends in an evaluation")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--output", type=Path, default=Path("ppo"), help="for OUTPUT.zip and .csv")
arguments = parser.parse_args()
start = time.monotonic()


def minutes() -> float:
    return (time.monotonic() - start) / 60


def small_programs(dataset: str) -> list[str]:
    """A large module is slow, and teaches no more than a small one."""
    counter = passgym.PlanEnv(objective="instcount")

    def is_small(program: str) -> bool:
        counter.reset(options={"program": program})
        return counter.cost() <= 1000

    programs = passgym.list_programs(dataset)
    return list(filter(is_small, programs)) or programs


def choices_of_a_function(program: str) -> Any:
    probe = passgym.PlanEnv()
    probe.reset(options={"program": program})
    probe.step(0)
    return probe.action_masks()


class Shaped(VecEnvWrapper):  # type: ignore[misc]
    """The reward to learn from. Evaluation has the environment's own."""

    def reset(self) -> Any:
        self.seen = self.venv.reset()
        return self.seen

    def step_async(self, actions: Any) -> None:
        self.is_choice = actions != 0
        self.is_blanket = self.is_choice & (self.seen[:, AT_MODULE] == 1) & of_a_function[actions]
        self.venv.step_async(actions)

    def step_wait(self) -> Any:
        self.seen, _, dones, infos = self.venv.step_wait()
        # A few choices double the code. Unclipped, they would drown the many that save 5 bytes.
        rewards = np.clip([info["saved"] / 6 for info in infos], -6, 6)
        # Most choices change nothing. A charge for each leaves more time for other sites.
        rewards -= 0.03 * self.is_choice
        # What pays for all functions at once pays more where the agent picks the functions.
        rewards[self.is_blanket] = -0.3
        return self.seen, rewards, dones, infos


validation = passgym.list_programs(arguments.validation)
validation = validation[:: max(len(validation) // arguments.limit, 1)][: arguments.limit]
train = small_programs(arguments.train)
of_a_function = np.any([choices_of_a_function(program) for program in train[:20]], axis=0)
AT_MODULE = passgym.PlanEnv().labels("site").index("AtModule")
env = make_vec_env("passgym/Plan-v0", 32, arguments.seed, dataset=train, max_sites=6)

torch.set_num_threads(1)  # The compiler has more use for the cores.
model = MaskablePPO(
    "MlpPolicy",
    Shaped(env),
    n_steps=32,
    batch_size=256,
    n_epochs=4,
    learning_rate=lambda _: 2e-3 * max(1 - minutes() / max(arguments.minutes, 1), 0.01),
    ent_coef=0.02,
    gamma=0,  # A step is paid at once for what it saves.
    policy_kwargs={"net_arch": [128]},
    seed=arguments.seed,
)

with arguments.output.with_suffix(".csv").open("w") as file:
    curve = csv.writer(file)
    curve.writerow(["minutes", "steps", "saving"])
    for end in np.linspace(0, arguments.minutes, arguments.rounds + 1)[1:]:
        while model.num_timesteps == 0 or minutes() < end:
            model.learn(1, reset_num_timesteps=False)
        model.save(arguments.output, exclude=["learning_rate", "lr_schedule"])
        saving = passgym.evaluate(model, validation).saving
        saving = np.nan if saving is None else saving  # The model failed on a program.
        curve.writerow([f"{minutes():.1f}", model.num_timesteps, f"{saving:.4f}"])
        file.flush()
        print(f"{minutes():.1f} min, {model.num_timesteps} steps: {saving:.1%}", flush=True)
