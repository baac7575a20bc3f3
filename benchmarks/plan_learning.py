"""Compares the model of examples/rl/plan_ppo.py with a random agent and the best fixed choices."""

import argparse
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from sb3_contrib import MaskablePPO

import passgym


def spread(dataset: str, count: int) -> list[str]:
    programs = passgym.list_programs(dataset)
    return programs[:: max(len(programs) // count, 1)][:count]


def saving_at_random(programs: list[str]) -> float:
    """By the episodes' returns, which also charge for a plan that fails."""
    rng, env, returns = np.random.default_rng(0), passgym.PlanEnv(reward="final-log"), []
    for program in programs:
        env.reset(options={"program": program})
        is_over = False
        while not is_over:
            _, reward, is_over, _, _ = env.step(rng.choice(np.flatnonzero(env.action_masks())))
        returns.append(float(reward))
    return float(1 - np.exp(-statistics.mean(returns)))


def best_fixed_choices(programs: list[str]) -> list[str]:
    """Goes through the module's choices, the best alone first, and keeps each that still gains."""
    first, envs, chosen = passgym.PlanEnv(reward="log", max_sites=1), [], []
    for program in programs:
        first.reset(options={"program": program})
        envs.append(first.fork())

    def gain(action: int) -> float:
        return statistics.mean(float(env.fork().step(action)[1]) for env in envs)

    for _ in "module", "module:last":
        legal = np.flatnonzero(np.any([env.action_masks() for env in envs], axis=0))[1:]
        alone = {int(action): gain(action) for action in legal}
        for action in sorted(alone, key=lambda action: -alone[action]):
            if alone[action] > 0 and gain(action) > 0:
                chosen.append(first.action_names[action])
                for env in envs:
                    env.step(action)
        for env in envs:
            while env.step(0)[4]["site"] not in ("module:last", ""):
                continue
    return chosen


def following(choices: list[str]) -> Callable[[Any, dict[str, Any], passgym.PlanEnv], int]:
    """The agent that makes these choices for the module, and no others."""

    def agent(_: Any, info: dict[str, Any], env: passgym.PlanEnv) -> int:
        if info["site"] not in ("module", "module:last"):
            return 0
        legal = (a for a in map(env.action_names.index, choices) if info["action_mask"][a])
        return next(legal, 0)

    return agent


def plot(curve: Path, fixed: float, random: float, output: Path) -> None:
    minutes, _, savings = np.loadtxt(curve, delimiter=",", skiprows=1, ndmin=2).T
    plt.rcParams["svg.fonttype"] = "none"
    figure, (near, far) = plt.subplots(2, sharex=True, height_ratios=[5, 1], figsize=(8, 4))
    near.plot(minutes, 100 * savings, marker="o", label="MaskablePPO")
    near.axhline(100 * fixed, color="tab:orange", linestyle="--", label="best fixed choices")
    near.axhline(0, color="gray", linewidth=0.5)
    far.axhline(100 * random, color="tab:red", linestyle=":", label="random agent")
    far.set(yticks=[round(100 * random)], xlabel="minutes of training", xlim=0)
    near.set(ylabel="% smaller than clang -Oz")
    near.legend(handles=[near.lines[0], near.lines[1], far.lines[0]])
    figure.savefig(output, bbox_inches="tight", metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=Path("ppo"), help="for MODEL.zip and .csv")
    parser.add_argument("--train", default="corpus-v0/train")
    parser.add_argument("--sample", type=int, default=120, help="training programs")
    parser.add_argument("--validation", default="corpus-v0/validation")
    parser.add_argument("--limit", type=int, default=24, help="validation programs")
    parser.add_argument("--test", default="corpus-v0/test")
    parser.add_argument("--output", type=Path, default=Path("ppo.svg"))
    arguments = parser.parse_args()

    print("MaskablePPO")
    print(passgym.evaluate(MaskablePPO.load(arguments.model), arguments.test))
    choices = best_fixed_choices(spread(arguments.train, arguments.sample))
    print("\nfixed:", *choices, flush=True)
    print(passgym.evaluate(following(choices), arguments.test, reward="final"))
    print(f"\nrandom: {saving_at_random(passgym.list_programs(arguments.test)):.2%}", flush=True)

    validation = spread(arguments.validation, arguments.limit)
    fixed = passgym.evaluate(following(choices), validation, reward="final").saving
    assert fixed is not None
    plot(arguments.model.with_suffix(".csv"), fixed, saving_at_random(validation), arguments.output)


if __name__ == "__main__":
    main()
