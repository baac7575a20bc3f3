"""Compiles a dataset's files once with stock clang and the flags of `passgym flags --predict`.

It compares each policy's objects, CPU time and memory with those of `clang -Oz`.
"""

import argparse
import math
import os
import random
import shlex
import statistics
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from corpus import CLANG, Program, object_size, programs, run

RESAMPLES = 2000


class Build(NamedTuple):
    size: int
    seconds: float
    kilobytes: int


def build(program: Program, flags: list[str]) -> Build:
    with tempfile.NamedTemporaryFile(suffix=".o") as output:
        command = [*CLANG, "-c", program.file, *program.flags, *flags, "-o", output.name]
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status != 0:
            raise subprocess.CalledProcessError(status, command)
        seconds = usage.ru_utime + usage.ru_stime
        return Build(object_size(Path(output.name)), seconds, usage.ru_maxrss)


def builds(ways: list[list[str]], program: Program) -> list[Build]:
    return [build(program, flags) for flags in ways]


def saving(projects: list[list[float]]) -> float:
    """From the logarithms of files' ratios."""
    return 100 * (1 - math.exp(statistics.fmean(log for logs in projects for log in logs)))


def interval(values: list[float]) -> str:
    low, *_, high = statistics.quantiles(values, n=40)
    return f"({low:.1f} to {high:.1f})"


def report(names: list[str], rows: dict[str, list[list[Build]]]) -> None:
    """A row has clang's build of one file, and then each policy's."""
    rng = random.Random(0)
    samples = [rng.choices(list(rows), k=len(rows)) for _ in range(RESAMPLES)]
    files = [row for own in rows.values() for row in own]
    first: list[float] = []
    for way, name in enumerate(names, start=1):
        logs = {
            project: [math.log(row[way].size / row[0].size) for row in own]
            for project, own in rows.items()
        }
        savings = [saving([logs[project] for project in sample]) for sample in samples]
        grown = statistics.fmean(row[way].size > 1.01 * row[0].size for row in files)
        seconds = sum(row[way].seconds for row in files) / sum(row[0].seconds for row in files)
        memory = max(row[way].kilobytes for row in files) / max(row[0].kilobytes for row in files)
        print(f"  {name}: saves {saving(list(logs.values())):.1f}% {interval(savings)};", end=" ")
        print(f"{grown:.1%} of files grow; CPU {seconds:.2f}x; memory {memory:.2f}x")
        print("   ", ", ".join(f"{project} {saving([own]):.1f}" for project, own in logs.items()))
        if first:
            leads = [ours - its for ours, its in zip(first, savings, strict=True)]
            print(f"    {names[0]} leads by {statistics.fmean(leads):.1f} points {interval(leads)}")
        first = first or savings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", help="such as corpus-v1/test@cortex-m4")
    parser.add_argument("--policies", nargs="+", default=["size"])
    parser.add_argument("--jobs", type=int, default=1, help="more than 1 disturbs the times")
    arguments = parser.parse_args()
    ways = [["-Oz"]] + [
        shlex.split(run("passgym", "flags", "--only=compile", "--predict", policy).decode())
        for policy in arguments.policies
    ]
    for dataset in arguments.datasets:
        sources = [program for program in programs(dataset) if not program.file.endswith(".bc")]
        rows = defaultdict(list)
        with ThreadPoolExecutor(arguments.jobs) as pool:
            for program, row in zip(sources, pool.map(partial(builds, ways), sources), strict=True):
                if row[0].size > 0:
                    rows[program.name.split("/")[3]].append(row)
        print(f"{dataset}: {sum(map(len, rows.values()))} files of {len(rows)} projects")
        report(arguments.policies, rows)


if __name__ == "__main__":
    main()
