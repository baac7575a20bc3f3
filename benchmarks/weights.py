"""Revises the weights for size at the end of search/search.toml, from searches outside the tests.

Run it as `./run python benchmarks/weights.py [--programs N] [--budget N]`. A choice's weight is
what a try of it saved on average, as a share of its program's size. A move's saving is shared among
its choices in proportion to their weights, again and again (expectation maximisation). A choice
that was seldom tried stays near the weight that it has. Compare the old file and the new on other
validation files, through PASSGYM_SEARCH, before you keep the new one.
"""

import argparse
import json
import math
import random
import tempfile
import tomllib
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from corpus import programs

import passgym

SEARCH_FILE = Path(__file__).parents[1] / "search/search.toml"
MARK = "# benchmarks/weights.py revises the rest, from searches on training and validation code.\n"
# A choice counts as if it had also had this many tries that bore its present weight out.
PRIOR_TRIES = 200
# Most of the saving on a tiny program comes from one move, which would outweigh all others.
LARGEST_SAVING = 0.02
# In bytes. A larger program takes minutes, and counts for no more.
LARGEST_PROGRAM = 8000
MEAN_WEIGHT = 2
LEAST_WEIGHT = 0.2
ITERATIONS = 30
# The openings and the sweeps are tried without fail, and first.
FIRST_DRAWN_CANDIDATE = 14

Key = tuple[str, str]
Try = tuple[set[Key], float]


def key_of(edit: dict[str, Any]) -> Key:
    site = edit["site"].split(":")
    kind = "module" if site == ["module"] else site[1] if len(site) > 1 else "function"
    name, _, slot = edit["choice"].removeprefix("not:").partition("@")
    return kind, name + "@*" if slot and kind == "function" else name


def worth_of_tries(name: str, budget: int) -> list[Try]:
    if passgym.apply(name, passes="baseline").baseline > LARGEST_PROGRAM:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log.jsonl")
        result = passgym.tune(name, policy="none", budget=budget, decision_log=log)
        moves = [json.loads(line) for line in log.read_text().splitlines()]
    tries = []
    seen = set()
    for move in moves:
        keys = {key_of(edit) for edit in move["edits"]}
        # A round ends with its winners together, and those have been counted.
        edits = json.dumps(sorted(map(json.dumps, move["edits"])))
        if edits in seen or not keys or any(key.startswith("opening=") for _, key in keys):
            continue
        seen.add(edits)
        if move["evaluation"] < FIRST_DRAWN_CANDIDATE:
            continue
        saving = min(max(move["gain"], 0) / result.baseline, LARGEST_SAVING)
        tries.append((keys, saving))
    return tries


def weights_of(tries: list[Try], present: dict[Key, float]) -> dict[Key, float]:
    counts = Counter(key for keys, _ in tries for key in keys)
    wins = [(keys, saving) for keys, saving in tries if saving > 0]
    worth = dict.fromkeys(counts, 1.0)
    for _ in range(ITERATIONS):
        savings: defaultdict[Key, float] = defaultdict(float)
        for keys, saving in wins:
            for key in keys:
                savings[key] += saving * worth[key] / sum(worth[each] for each in keys)
        means = {
            kind: sum(savings[key] for key in counts if key[0] == kind)
            / sum(counts[key] for key in counts if key[0] == kind)
            for kind in {key[0] for key in counts}
        }
        worth = {
            key: (savings[key] + PRIOR_TRIES * means[key[0]] * present.get(key, 1) / MEAN_WEIGHT)
            / (count + PRIOR_TRIES)
            for key, count in counts.items()
        }
    return {key: MEAN_WEIGHT * worth[key] / means[key[0]] for key in sorted(worth)}


def weights_text(tries: list[Try], present: dict[Key, float]) -> str:
    weights = dict(present)
    # A few large savings decide an estimate, so a weight goes only half way to it.
    for key, estimate in weights_of(tries, present).items():
        weights[key] = round(math.sqrt(present.get(key, 1) * max(estimate, LEAST_WEIGHT)), 1)
    text = ""
    for kind in ["module", "function", "call", "loop"]:
        text += f"\n[size.{kind}]\n"
        text += "".join(f'"{name}" = {w:g}\n' for (at, name), w in weights.items() if at == kind)
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=80, help="from each of the two splits")
    parser.add_argument("--budget", type=int, default=200)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", passgym.InputWarning)
    names = [
        file.name
        for split in ["train", "validation"]
        for file in random.Random(0).sample(programs(f"corpus-v0/{split}"), arguments.programs)
    ]
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda name: worth_of_tries(name, arguments.budget), names)
        tries = [each for some in found for each in some]
    head, tail = SEARCH_FILE.read_text().split(MARK)
    tables = tomllib.loads(tail)["size"]
    present = {(kind, name): weight for kind in tables for name, weight in tables[kind].items()}
    SEARCH_FILE.write_text(head + MARK + weights_text(tries, present))


if __name__ == "__main__":
    main()
