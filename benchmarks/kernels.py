"""Measures the run-time figures of docs/benchmarks.md on generated kernels.

Run it as `./run python benchmarks/kernels.py tune|suggest|noise|cycles [PASSGYM OPTIONS]`.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import independent_timer

import passgym

FLAGS = ["-march=native"]
LAST_DIGIT = {"train": 0, "validation": 8, "test": 9}
CANDIDATES_TO_RANK = 30


def passgym_says(*arguments: str | Path) -> str:
    return independent_timer.run("passgym", *arguments)


def families(split: str) -> list[str]:
    rows = [row for row in passgym_says("dataset", "list").splitlines() if "kernels-v0/" in row]
    return [
        row.split()[0].removeprefix("kernels-v0/")
        for row in rows[len(LAST_DIGIT) :]
        if split == "test" or "(test-only)" not in row
    ]


def kernels(split: str, family: str | None) -> Iterator[str]:
    """The split's lowest seeds, from each family in turn."""
    names = [name for name in families(split) if not family or name == family]
    if not names:
        raise SystemExit(f"the {split} split has no family {family}")
    for seed in itertools.count(LAST_DIGIT[split], 10):
        yield from (f"dataset://kernels-v0/{name}/{seed}" for name in names)


def report_and_peak(command: str, *arguments: str | Path) -> tuple[dict[str, Any], float]:
    """With the largest resident size of the command or any of its processes, in MB."""
    words = ["passgym", command, "--objective", "runtime", "--json", *arguments, "--", *FLAGS]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        text = process.stdout.read()
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    return json.loads(text), peak


def search(command: str, uris: list[str], options: list[str], alignment: int) -> None:
    rows = []
    print(f"{'':16} reported confirmed    error seconds   MB")
    for uri in uris:
        with tempfile.TemporaryDirectory() as scratch:
            source, manifest, plain, tuned = (
                Path(scratch, name) for name in ("kernel.c", "kernel.toml", "plain.o", "tuned.o")
            )
            source.write_text(passgym_says("dataset", "show", uri))
            manifest.write_text(passgym_says("dataset", "show", "--manifest", uri))
            clang = [*independent_timer.CLANG, "-O3", *FLAGS]
            subprocess.run([*clang, "-c", source, "-o", plain], check=True)
            start = time.monotonic()
            report, peak = report_and_peak(command, manifest, "-o", tuned, *options)
            seconds = time.monotonic() - start
            confirmed, error = independent_timer.compare(manifest, plain, tuned, alignment)
        rows.append((report["speedup"], confirmed, error, seconds, peak))
        print(
            f"{uri.split('/', 3)[3]:16} {report['speedup']:8.2f} {confirmed:9.2f} {error:8.1g}",
            f"{seconds:7.1f} {peak:4.0f} ",
            *report["actions"],
            flush=True,
        )
    reported, speedups, errors, durations, peaks = zip(*rows, strict=True)
    print(f"geometric mean: {statistics.geometric_mean(speedups):.3f}x confirmed,", end=" ")
    print(f"{statistics.geometric_mean(reported):.3f}x reported")
    print(f"confirmed: least {min(speedups):.3f}x, median {statistics.median(speedups):.3f}x")
    print(f"outputs equal bit for bit: {errors.count(0)}; largest error {max(errors):.1g}")
    print(f"seconds: mean {statistics.mean(durations):.1f}, most {max(durations):.1f}")
    print(f"largest process: {max(peaks):.0f} MB")


def noise(uris: list[str]) -> None:
    speedups = []
    for uri in uris:
        report, _ = report_and_peak("apply", uri, "--passes", "baseline")
        speedups.append((report["speedup"], *report["speedup_interval"]))
        print(uri, *(f"{value:.3f}" for value in speedups[-1]), flush=True)
    errors = [abs(value - 1) for value, _, _ in speedups]
    print(f"within 3%: {sum(error <= 0.03 for error in errors)} of {len(errors)}")
    print(f"largest error: {max(errors):.1%}")
    print(f"intervals that hold 1: {sum(low <= 1 <= high for _, low, high in speedups)}")


def costs(env: passgym.PassEnv, uri: str, episodes: list[list[str]]) -> list[float | None]:
    found: list[float | None] = []
    for episode in episodes:
        env.reset(options={"program": uri})
        failed = env.multistep(map(env.action_names.index, episode))[2]
        try:
            found.append(None if failed else env.cost())
        except passgym.CompilerError:
            found.append(None)
    return found


def cycles(uris: list[str]) -> None:
    envs = [
        passgym.PassEnv(objective=objective, flags=FLAGS, reward="final", timeout=5)
        for objective in ("cycles", "runtime")
    ]
    # A profile is a no-op for the estimate, so it would make the two price different code.
    names = envs[0].action_names
    knobs = [name for name in names[names.index("baseline-simplify") + 1 :] if name != "profile"]
    rng = random.Random(0)
    correlations, gains, pooled = [], [], []
    for uri in uris:
        episodes = [["baseline"]] + [
            ["specialize"] * rng.randrange(2)
            + ["baseline-early", "baseline-inline", *rng.sample(knobs, 4), "baseline-late"]
            for _ in range(CANDIDATES_TO_RANK - 1)
        ]
        priced = zip(*(costs(env, uri, episodes) for env in envs), strict=True)
        pairs = list(dict.fromkeys((a, b) for a, b in priced if a and b))
        pooled.append(pairs[0])
        gains.append(pairs[0][1] / min(pairs, key=lambda pair: pair[0])[1])
        estimates, times = zip(*pairs, strict=True)
        if len(set(estimates)) > 1:
            correlations.append(statistics.correlation(estimates, times, method="ranked"))
            print(
                f"{uri} {len(pairs)} objects: {correlations[-1]:.2f} {gains[-1]:.2f}x", flush=True
            )
    quartiles = ", ".join(f"{value:.2f}" for value in statistics.quantiles(correlations))
    print(f"Spearman within a kernel, quartiles over {len(correlations)}: {quartiles}")
    estimates, times = zip(*pooled, strict=True)
    across = statistics.correlation(estimates, times, method="ranked")
    print(f"Spearman across the kernels' baselines: {across:.2f}")
    print(f"measured speed-up of the lowest estimate: {statistics.geometric_mean(gains):.2f}x,")
    print(f"and below 0.97x on {sum(gain < 0.97 for gain in gains)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("figure", choices=["tune", "suggest", "noise", "cycles"])
    parser.add_argument("--split", choices=LAST_DIGIT, default="test")
    parser.add_argument("--family")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--alignment", type=int, default=64, help="of the timer's buffers")
    parser.add_argument("--budget", type=int, default=100, help="for tune")
    chosen, options = parser.parse_known_args()
    uris = list(itertools.islice(kernels(chosen.split, chosen.family), chosen.count))
    if chosen.figure == "tune":
        search("tune", uris, [f"--budget={chosen.budget}", *options], chosen.alignment)
    elif chosen.figure == "suggest":
        search("suggest", uris, options, chosen.alignment)
    else:
        {"noise": noise, "cycles": cycles}[chosen.figure](uris)


if __name__ == "__main__":
    main()
