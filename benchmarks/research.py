"""Measures the compatibility layer, the graph observation, and a second Ray worker."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from local_ray import local_cluster

import passgym
from passgym import compat
from passgym.compat._flags import PASSES

ROUNDS = 5


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def show(what: str, ratios: list[float]) -> None:
    print(f"{what}: {statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")


def compatibility() -> None:
    """The same episodes on both sides in turn, with Autophase and an instruction-count reward."""
    flags = list(PASSES)
    usable = [flags.index(flag) for flag in compat._flags.AUTOPHASE]
    ratios: dict[str, list[float]] = {"new": [], "repeated": []}
    for number in range(ROUNDS):
        rng = np.random.default_rng(number)
        old = compat.make("llvm-autophase-ic-v0")
        new = gym.make("passgym/InstCount-v0", actions=PASSES, observation="autophase", horizon=99)
        programs = [old.datasets.random_benchmark(rng).uri for _ in range(40)]
        episodes = [(program, rng.choice(usable, 45).tolist()) for program in programs]
        for kind in ratios:
            totals = [0.0, 0.0]
            for program, actions in episodes:
                old.reset(program)
                new.reset(options={"program": program})
                for side in rng.permutation(2):
                    totals[side] += seconds(list, map([old.step, new.step][side], actions))
            ratios[kind].append(totals[0] / totals[1])
            if number == 0:
                print(f"  a native {kind} step takes {1e6 * totals[1] / 45 / len(episodes):.0f} us")
    for kind, values in ratios.items():
        show(f"a {kind} step through passgym.compat, over the native one", values)


def graph() -> None:
    """On the first Csmith programs of about 5,000 instructions, with nothing remembered."""
    env = passgym.PassEnv(objective="instcount", actions="passes", reward="final", cache_mb=0)
    ratios, alone = [], []
    for seed in range(1000):
        env.reset(options={"program": f"dataset://csmith-v0/{seed}"})
        if not 4500 <= env.cost() <= 5500:
            continue
        passes, counts, graphs = [], [], []
        for action in range(len(env.action_names)):
            with env.fork() as trial:
                assert isinstance(trial, passgym.PassEnv)
                trial.observe("ir_hash")  # The service now holds the module.
                graphs.append(seconds(trial.observe, "graph"))
                counts.append(seconds(trial.observe, "autophase"))
                passes.append(seconds(trial.step, action))
        one_graph, one_count = statistics.mean(graphs), statistics.mean(counts)
        ratios.append(one_graph / (one_count + statistics.mean(passes)))
        alone.append(one_graph / (10 * one_count + statistics.mean(passes)))
        print(f"  {env.cost():.0f} instructions: a graph takes {1e3 * one_graph:.2f} ms")
        if len(ratios) == ROUNDS:
            break
    show("a graph, over autophase plus the mean pass", ratios)
    show("a graph, over ten times autophase plus the mean pass", alone)


def workers() -> None:
    """A whole benchmark of 56 runs, with the time to connect."""
    times = []
    for cores in ([1], [1, 1]) * 2:
        with local_cluster(cores) as cluster, tempfile.TemporaryDirectory() as folder:
            options = {"limit": 14, "seeds": 2, "budget": 50, "store": Path(folder, "runs.db")}
            strategies = ["hill-climbing", "per-function"]
            times.append(
                seconds(
                    passgym.benchmark, "kernels-v0/test", strategies, ray=cluster.address, **options
                )
            )
    print(f"  one worker takes {times[0]:.0f} s")
    show(
        "two Ray workers, over one",
        [one / two for one, two in zip(times[::2], times[1::2], strict=True)],
    )


if __name__ == "__main__":
    for part in (compatibility, graph, workers):
        if len(sys.argv) == 1 or part.__name__ in sys.argv:
            part()
