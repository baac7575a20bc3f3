"""Measures Plan-v0 and Inline-v0: the time of a step, and what simple agents save."""

import argparse
import collections
import gc
import resource
import runpy
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

import passgym

GREEDY = Path(__file__).resolve().parents[1] / "examples/rl/greedy_plan.py"
Info = dict[str, Any]


def step_times(env: passgym.PassEnv, program: str, seed: int) -> dict[str, list[float]]:
    """Seconds of the steps that change code in a random episode, by the kind of site."""
    rng = np.random.default_rng(seed)
    _, info = env.reset(options={"program": program})
    env.cost()  # The baseline and the reference are compiled once for a program.
    times, is_over = collections.defaultdict(list), False
    while not is_over:
        kind = "module" if info.get("site", "module").startswith("module") else "function"
        action = rng.choice(np.flatnonzero(env.action_masks()))
        start = time.perf_counter()
        _, _, terminated, truncated, info = env.step(action)
        if info["changed"]:
            times[kind].append(time.perf_counter() - start)
        is_over = terminated or truncated
    return times


def speed(dataset: str) -> None:
    by_program = collections.defaultdict(list)
    for seed, program in enumerate(passgym.list_programs(dataset)):
        passes = step_times(passgym.PassEnv(), program, seed)["module"]
        plan = step_times(passgym.PlanEnv(), program, seed)
        rows = {"Size-v0": passes, "Plan-v0": plan["module"] + plan["function"]}
        rows |= {f"Plan-v0 at a {kind}": times for kind, times in sorted(plan.items())}
        for name, times in rows.items():
            by_program[name] += [times] if times else []
        ratio = statistics.mean(passes) / statistics.mean(rows["Plan-v0"])
        print(f"{program}: {ratio:.1f} times as fast", flush=True)
    averages: dict[str, Callable[[list[list[float]]], float]] = {
        "geometric mean of programs": lambda each: statistics.geometric_mean(map(np.mean, each)),
        "mean of all steps": lambda each: np.concatenate(each).mean(),
        "median of all steps": lambda each: np.median(np.concatenate(each)),
    }
    for title, average in averages.items():
        print(f"\n{title}")
        for name, each in by_program.items():
            ratio = average(by_program["Size-v0"]) / average(each)
            print(f"{name}: {1e3 * average(each):.2f} ms, {ratio:.1f} times as fast")


def batches(dataset: str, seconds: float = 30, count: int = 32) -> None:
    """Random steps a second in a vector environment whose first program is the largest."""
    programs = passgym.list_programs(dataset)
    programs.sort(key=lambda name: -len(passgym.Program(name).observe("bitcode")))
    others = programs[len(programs) // 2 :] * count
    for first in others[0], programs[0]:
        for wanted in count, count // 4:
            rng, steps = np.random.default_rng(0), 0
            with closing(passgym.PlanVectorEnv(count, dataset=others)) as envs:
                envs.reset(seed=0, options={"program": [first, *others[1:count]]})
                ids, start = np.arange(count), time.perf_counter()
                while time.perf_counter() - start < seconds:
                    masks = envs.action_masks(ids)
                    actions = (rng.random(masks.shape) * masks).argmax(axis=1)
                    if wanted == count:
                        envs.step(actions)
                    else:
                        envs.send(actions, ids)
                        ids = envs.recv(wanted)[4]["env_id"]
                    steps += wanted
                rate = steps / (time.perf_counter() - start)
            print(f"with {first}, {wanted} at a time: {rate:.0f} steps a second", flush=True)


def cpu_seconds() -> float:
    """Of this process, and of those that it has waited for."""
    gc.collect()
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def greedy(dataset: str) -> None:
    start = cpu_seconds()
    print(passgym.evaluate(runpy.run_path(str(GREEDY))["Greedy"](), dataset))
    print(f"{cpu_seconds() - start:.0f} s of CPU time", flush=True)


def tune(dataset: str) -> None:
    start = cpu_seconds()
    ratios = [1 - passgym.tune(name).saving for name in passgym.list_programs(dataset)]
    print(f"{1 - statistics.geometric_mean(ratios):.2%} saved")
    print(f"{cpu_seconds() - start:.0f} s of CPU time")


def random(dataset: str) -> None:
    rng = np.random.default_rng(0)

    def agent(_: Any, info: Info) -> int:
        return int(rng.choice(np.flatnonzero(info["action_mask"])))

    print(passgym.evaluate(agent, dataset, reward="final"))


def following(choices: list[str]) -> Callable[[Any, Info, passgym.PlanEnv], int]:
    """The agent that makes these choices for the module, and no others."""

    def agent(_: Any, info: Info, env: passgym.PlanEnv) -> int:
        if not info["site"].startswith("module"):
            return 0
        legal = (a for a in map(env.action_names.index, choices) if info["action_mask"][a])
        return next(legal, 0)

    return agent


def fixed(dataset: str) -> None:
    """Tries each of the module's choices in turn, and keeps those that gain on training code."""
    envs = []
    for program in passgym.list_programs("corpus-v0/train")[::8]:
        envs.append(passgym.PlanEnv(reward="log", max_sites=1))
        envs[-1].reset(options={"program": program})
    chosen = []
    for action, name in list(enumerate(envs[0].action_names))[1:]:
        forks = [env.fork() for env in envs]
        if sum(fork.step(action)[1] for fork in forks) > 0.001 * len(forks):
            envs = forks
            chosen.append(name)
    print(" ".join(chosen))
    print(passgym.evaluate(following(chosen), dataset, reward="final"))


def finished_by_default(env: passgym.InlineEnv, action: int) -> float:
    fork, is_over = env.fork(), False
    while not is_over:
        _, reward, is_over, _, info = fork.step(action)
        action = info["default_action"]
    return float(reward)


def inlining(dataset: str) -> None:
    default = passgym.evaluate(
        lambda _, info: info["default_action"], dataset, env="passgym/Inline-v0"
    )
    same = sum(run["cost"] == run["baseline"] for run in default.runs)
    print(f"the default gives clang's size on {same} of {len(default.runs)} files\n")
    best = 0.0

    def agent(_: Any, info: Info, env: passgym.InlineEnv) -> int:
        nonlocal best
        best = 0 if "program" in info else best
        other = 1 - int(info["default_action"])
        saving = finished_by_default(env, other)
        is_better, best = saving > best, max(saving, best)
        return other if is_better else 1 - other

    print(passgym.evaluate(agent, dataset, env="passgym/Inline-v0"))


def main() -> None:
    each: list[Callable[[str], None]] = [speed, batches, greedy, tune, random, fixed, inlining]
    measures = {measure.__name__: measure for measure in each}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("dataset", nargs="?", default="corpus-v0/test")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.dataset)


if __name__ == "__main__":
    main()
