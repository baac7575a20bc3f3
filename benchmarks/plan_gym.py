"""Measures Plan-v0 and Inline-v0: the time of a step, and what greedy agents save."""

import argparse
import collections
import gc
import resource
import runpy
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
from corpus import CLANG, programs, run

import passgym

EXAMPLES = Path(__file__).resolve().parents[1] / "examples/rl"


def step_times(env: passgym.PassEnv, program: str, seed: int) -> dict[str, list[float]]:
    """Seconds of a random episode's steps: those that change code by their site, and the rest."""
    rng = np.random.default_rng(seed)
    _, info = env.reset(options={"program": program})
    env.cost()  # The baseline and the reference are compiled once for a program.
    times, is_over = collections.defaultdict(list), False
    while not is_over:
        kind = "module" if info.get("site", "module") in ("module", "module:last") else "function"
        action = rng.choice(np.flatnonzero(env.action_masks()))
        start = time.perf_counter()
        _, _, terminated, truncated, info = env.step(action)
        times[kind if info["changed"] else "idle"].append(time.perf_counter() - start)
        is_over = terminated or truncated
    return times


def speed(dataset: str) -> None:
    by_program: dict[str, list[list[float]]] = collections.defaultdict(list)
    for seed, program in enumerate(passgym.list_programs(dataset)):
        passes = step_times(passgym.PassEnv(), program, seed)["module"]
        plan = step_times(passgym.PlanEnv(), program, seed)
        rows = {"Size-v0": passes, "Plan-v0": plan["module"] + plan["function"]}
        rows |= {f"Plan-v0 at a {kind}": times for kind, times in plan.items() if kind != "idle"}
        share = sum(plan["idle"]) / len(rows["Plan-v0"])
        rows["Plan-v0, charged for idle steps too"] = [each + share for each in rows["Plan-v0"]]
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


def batches(dataset: str, seconds: float, count: int = 32) -> None:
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


def report(example: str, dataset: str, env: str) -> None:
    start = cpu_seconds()
    # An agent may hold its environment, whose service is counted only once both have gone.
    make_agent = runpy.run_path(str(EXAMPLES / f"{example}.py"))["Greedy"]
    result = passgym.evaluate(make_agent(), dataset, env=env)
    print(result, *result.failed.items(), f"{cpu_seconds() - start:.0f} s of CPU time", sep="\n")


def greedy(dataset: str) -> None:
    report("greedy_plan", dataset, "passgym/Plan-v0")


def tune(dataset: str) -> None:
    start = cpu_seconds()
    ratios = [1 - passgym.tune(name).saving for name in passgym.list_programs(dataset)]
    print(f"{1 - statistics.geometric_mean(ratios):.2%} saved")
    print(f"{cpu_seconds() - start:.0f} s of CPU time")


def sections(path: Path) -> list[bytes]:
    """Without the symbols' names, since the numbers in private labels can differ."""
    dumps = run("llvm-objdump", "-s", path).split(b"Contents of section ")[1:]
    return [dump for dump in dumps if not dump.startswith((b".strtab", b".symtab"))]


def default_inlining(dataset: str) -> None:
    """Compares the objects of an agent that follows LLVM's heuristic with plain clang's."""
    env, files, same, calls = passgym.InlineEnv(), programs(dataset), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        plain, ours = Path(scratch, "plain.o"), Path(scratch, "ours.o")
        for file in files:
            run(*CLANG, "-Oz", *file.flags, "-c", file.file, "-o", plain)
            (_, info), is_over = env.reset(options={"program": file.name}), False
            while not is_over:
                calls += info["site"] != "module"
                _, _, is_over, _, info = env.step(info["default_action"])
            env.write(ours)
            same += sections(ours) == sections(plain)
    print(f"{len(files)} files, {calls} calls: {same} have the same code and data")


def greedy_inlining(dataset: str) -> None:
    report("greedy_inline", dataset, "passgym/Inline-v0")


def main() -> None:
    measures: dict[str, Callable[[str], None]] = {
        "speed": speed,
        "batches": lambda dataset: batches(dataset, arguments.seconds),
        "greedy": greedy,
        "tune": tune,
        "default-inlining": default_inlining,
        "greedy-inlining": greedy_inlining,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("dataset", nargs="?", default="corpus-v0/test")
    parser.add_argument("--seconds", type=float, default=30, help="for each row of batches")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.dataset)


if __name__ == "__main__":
    main()
