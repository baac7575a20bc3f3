"""Compares saved outputs of `kernels.py tune` and `kernels.py suggest`, for docs/benchmarks.md."""

import argparse
import math
import random
import re
from pathlib import Path
from statistics import geometric_mean, quantiles

import kernels

Speedups = dict[str, float]
RESAMPLES = 2000


def confirmed_speedups(path: Path) -> Speedups:
    rows = re.findall(r"^(\w+/\d+) +[\d.]+ +([\d.]+) ", path.read_text("utf-8-sig"), re.MULTILINE)
    return {kernel: float(speedup) for kernel, speedup in rows}


def family(kernel: str) -> str:
    return kernel.split("/")[0]


def lead_interval(leader: Speedups, rival: Speedups) -> tuple[float, float]:
    """The 95% interval of the geometric mean of their ratios, by resampling kernels."""
    ratios = [leader[kernel] / rival[kernel] for kernel in leader]
    rng = random.Random(0)
    means = [geometric_mean(rng.choices(ratios, k=len(ratios))) for _ in range(RESAMPLES)]
    low, *_, high = quantiles(means, n=40)
    return low, high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("policy", type=Path, help="the chooser whose lead is wanted")
    parser.add_argument("rivals", type=Path, nargs="*")
    parser.add_argument("search", type=Path, help="the chooser whose share is 100%%")
    chosen = parser.parse_args()
    try:
        runs = {p: confirmed_speedups(p) for p in [chosen.policy, *chosen.rivals, chosen.search]}
    except OSError as error:
        parser.error(str(error))
    policy, search = runs[chosen.policy], runs[chosen.search]
    if not policy or any(run.keys() != policy.keys() for run in runs.values()):
        parser.error("the files have to be outputs of kernels.py for the same kernels")
    whole_gain = math.log(geometric_mean(search.values()))
    trained = set(kernels.families("train"))
    for path, run in runs.items():
        mean = geometric_mean(run.values())
        words = [f"{path.name}: {mean:.2f}x"]
        if whole_gain > 0:
            words.append(f"share {math.log(mean) / whole_gain:.0%}")
        if run is not policy:
            words.append(
                "the policy's over it {:.2f} to {:.2f}".format(*lead_interval(policy, run))
            )
        if unseen := [speedup for kernel, speedup in run.items() if family(kernel) not in trained]:
            words.append(f"{geometric_mean(unseen):.2f}x on {len(unseen)} of test-only families")
        print(*words, sep=", ")
    print(f"\n{chosen.search.name} by family:")
    for name in dict.fromkeys(map(family, search)):
        print(f"{name:12} {geometric_mean(s for k, s in search.items() if family(k) == name):.2f}x")


if __name__ == "__main__":
    main()
