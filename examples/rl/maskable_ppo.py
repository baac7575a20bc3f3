"""sb3-contrib's MaskablePPO on the native vector environment, against a random policy."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from passgym.sb3 import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=40_000)
parser.add_argument("--episodes", type=int, default=64, help="to compare on")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

torch.set_num_threads(1)  # The compiler has more use for the cores.
rules: dict[str, Any] = {"actions": "passes", "horizon": 15}
env = make_vec_env("passgym/InstCount-v0", 16, dataset="kernels-v0/train", **rules)
start = time.monotonic()
model = MaskablePPO(
    "MlpPolicy", env, n_steps=60, batch_size=240, learning_rate=2e-3, seed=arguments.seed
).learn(arguments.steps)
print(f"trained in {time.monotonic() - start:.0f} s")


def over_clang(choose: Callable[[Any, Any], Any]) -> Any:
    """Instructions over those of clang -Oz, after an episode on each of some unseen programs."""
    test = make_vec_env(
        "passgym/InstCount-v0", arguments.episodes, 0, dataset="kernels-v0/test", **rules
    )
    observations = test.reset()
    baselines = test.env_method("baseline_cost")
    for _ in range(rules["horizon"]):
        masks = np.array(test.env_method("action_masks"))
        observations, _, _, infos = test.step(choose(observations, masks))
    return np.array([info["cost"] for info in infos]) / baselines


rng = np.random.default_rng(arguments.seed)
trained = over_clang(lambda seen, masks: model.predict(seen, action_masks=masks)[0])
random = over_clang(lambda _, masks: (rng.random(masks.shape) * masks).argmax(axis=1))
print(f"instructions over -Oz: {np.exp(np.log(trained).mean()):.3f} trained,", end=" ")
print(f"{np.exp(np.log(random).mean()):.3f} random; fewer on {(trained < random).mean():.0%}")
