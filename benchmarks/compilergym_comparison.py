"""Times passgym beside CompilerGym 0.2.5 on the same C sources. See docs/benchmarks.md.

Run it as `./run python benchmarks/compilergym_comparison.py PROGRAM... [-- CLANG FLAGS]`.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from compilergym_setup import python_command

Trial = dict[str, Any]
Reply = dict[str, Any]

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "passgym"
WORKER = str(Path(__file__).with_name("compilergym_worker.py"))
GYMS = ("compilergym", "passgym")
HORIZON = 45
RESETS_AND_FORKS = 10
SAME_PASSES = "step, same passes"

# CompilerGym's names for our actions, where they differ.
THEIR_NAMES = {
    "flatten-cfg": "flattencfg",
    "function-attrs": "functionattrs",
    "instcombine-once": "instcombine",
    "lower-switch": "lowerswitch",
    "rpo-function-attrs": "rpo-functionattrs",
}


class Worker(subprocess.Popen[str]):
    def __init__(self, python: list[str], gym: str) -> None:
        command = [*python, WORKER, gym]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.gym = gym

    def ask(self, trial: Trial) -> Reply:
        assert self.stdin and self.stdout
        print(json.dumps(trial), file=self.stdin, flush=True)
        if not (line := self.stdout.readline()):
            sys.exit(f"{self.gym} stopped on {trial['program']}; its error is above")
        return dict(json.loads(line))


@dataclass
class Contest:
    """One row's trial on one program, with passgym's names for the actions."""

    row: str
    kind: str
    actions: list[str]
    opening: list[str] = field(default_factory=list)  # Taken before the clock starts.
    reward: str = "instcount"
    action_set: str = "passes"
    their_actions: list[str] | None = None  # If not the same.

    def trials(self) -> tuple[Trial, Trial]:
        def translated(names: list[str]) -> list[str]:
            return [THEIR_NAMES.get(name, name) for name in names]

        ours = vars(self)
        actions = self.their_actions or translated(self.actions)
        return {**ours, "actions": actions, "opening": translated(self.opening)}, ours


def draw_contests(
    names: Mapping[str, list[str]], options: argparse.Namespace, rng: random.Random
) -> Iterator[Contest]:
    def draw(action_set: str, count: int = HORIZON) -> list[str]:
        return rng.choices(names[action_set], k=count)

    for _ in range(options.episodes):
        theirs = draw("compilergym")
        for name in ("default", "passes"):
            row = f"step, own actions ({name})"
            yield Contest(row, "step", draw(name), action_set=name, their_actions=theirs)
        episode = draw("shared")
        yield Contest(SAME_PASSES, "step", episode)
    yield Contest("step, episode repeated", "repeat", episode, opening=episode)
    episode = draw("shared", options.size_steps)
    yield Contest("step, size reward", "step", episode, reward="size")
    yield Contest("step, size reward (Plan-v0)", "plan", episode, reward="size")
    # No pass comes twice, so each step is one that passgym has not seen.
    distinct = rng.sample(names["shared"], RESETS_AND_FORKS)
    opening = draw("shared", HORIZON // 2)
    for kind in ("reset", "reset and step"):
        yield Contest(kind, kind, distinct)
    for kind in ("fork", "fork and step"):
        yield Contest(kind, kind, distinct, opening)


def action_names(theirs: Worker, ours: Worker, source: Trial) -> dict[str, list[str]]:
    question = {**source, "kind": "names", "reward": "instcount"}
    names = {"compilergym": theirs.ask(question)["names"]}
    for name in ("default", "passes"):
        names[name] = ours.ask({**question, "action_set": name})["names"]
    shared = [n for n in names["passes"] if THEIR_NAMES.get(n, n) in names["compilergym"]]
    return {**names, "shared": shared}


def summarize(by_program: Mapping[str, list[list[Reply]]]) -> dict[str, Any]:
    """Geometric means of each program's mean, from pairs of replies in the order of GYMS."""

    def means(side: int, key: str) -> list[float]:
        return [
            sum(pair[side][key] / pair[side]["count"] for pair in pairs) / len(pairs)
            for pairs in by_program.values()
        ]

    def speedups(key: str) -> list[float]:
        return [theirs / ours for theirs, ours in zip(means(0, key), means(1, key), strict=True)]

    return {
        "seconds": {gym: geometric_mean(means(side, "seconds")) for side, gym in enumerate(GYMS)},
        "speedup": geometric_mean(speedups("seconds")),
        "cpu_speedup": geometric_mean(speedups("cpu_seconds")),
        "speedup_by_program": dict(zip(by_program, speedups("seconds"), strict=True)),
    }


def summarize_instructions(by_program: Mapping[str, list[list[Reply]]]) -> dict[str, Any]:
    """At the start and end of episodes, which shows whether both gyms had like work to do."""
    pairs = [pair for pairs in by_program.values() for pair in pairs]
    return {
        gym: [geometric_mean(pair[side]["instructions"][end] for pair in pairs) for end in (0, 1)]
        for side, gym in enumerate(GYMS)
    }


def measure(programs: Mapping[Path, Sequence[str]], options: argparse.Namespace) -> dict[str, Any]:
    sources: list[Trial] = [
        {"program": str(file), "flags": list(flags)} for file, flags in programs.items()
    ]
    rng = random.Random(options.seed)
    results: dict[str, dict[str, list[list[Reply]]]] = defaultdict(lambda: defaultdict(list))
    failures = []
    with (
        Worker(python_command(options.folder), "compilergym") as theirs,
        Worker([sys.executable], "passgym") as ours,
    ):
        names = action_names(theirs, ours, sources[0])
        for source in sources:
            print(source["program"], file=sys.stderr)
            for contest in draw_contests(names, options, rng):
                # The gyms take turns, so that a drifting machine affects them alike.
                pair = [
                    {"count": len(contest.actions), **worker.ask({**trial, **source})}
                    for worker, trial in zip((theirs, ours), contest.trials(), strict=True)
                ]
                failed = [gym for gym, reply in zip(GYMS, pair, strict=True) if "failure" in reply]
                failures += failed
                if not failed:
                    results[contest.row][source["program"]].append(pair)
    return {
        "format_version": 1,
        "programs": [source["program"] for source in sources],
        "actions": {name: len(actions) for name, actions in names.items()},
        "failed_trials": {gym: failures.count(gym) for gym in GYMS},
        "instructions": summarize_instructions(results[SAME_PASSES]),
        "rows": {row: summarize(by_program) for row, by_program in results.items()},
    }


def show(report: Mapping[str, Any]) -> None:
    print(f"{'':<30}{'CompilerGym us':>15}{'passgym us':>12}{'faster':>10}", end="")
    print(f"{'by CPU time':>13}{'worst file':>12}{'files':>7}")
    for name, row in report["rows"].items():
        theirs, ours = (1e6 * row["seconds"][gym] for gym in GYMS)
        speedups = row["speedup_by_program"].values()
        print(f"{name:<30}{theirs:>15.0f}{ours:>12.1f}{row['speedup']:>9.2f}x", end="")
        print(f"{row['cpu_speedup']:>12.2f}x{min(speedups):>11.2f}x{len(speedups):>7}")
    print("\nactions:", ", ".join(f"{count} {name}" for name, count in report["actions"].items()))
    for gym in GYMS:
        start, end = report["instructions"][gym]
        print(f"{gym}: the same passes take {start:.0f} instructions to {end:.0f}; ", end="")
        print(f"trials that failed, and count for neither gym: {report['failed_trials'][gym]}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=CACHE, help="to install CompilerGym in")
    parser.add_argument("--episodes", type=positive, default=3, help="for each program and row")
    parser.add_argument("--size-steps", type=positive, default=HORIZON, help="on each program")
    parser.add_argument("--seed", type=int, default=0, help="picks the actions")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def compare(programs: Mapping[Path, Sequence[str]], options: argparse.Namespace) -> None:
    """Prints the comparison on C files, each with its flags. `options` are from make_parser."""
    report = measure(programs, options)
    if options.json:
        print(json.dumps(report, indent=2))
    else:
        show(report)


def main() -> None:
    words = sys.argv[1:]
    dashes = words.index("--") if "--" in words else len(words)
    parser = make_parser()
    parser.add_argument("programs", metavar="PROGRAM", type=Path, nargs="+", help="a .c file")
    options = parser.parse_args(words[:dashes])
    for program in options.programs:
        if program.suffix != ".c" or not program.is_file():
            parser.error(f"{program}: not a .c file")
    compare(dict.fromkeys(options.programs, words[dashes + 1 :]), options)


if __name__ == "__main__":
    main()
