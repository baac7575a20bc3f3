"""Seeded searches, suggestions and episodes, with each decision and its cost.

After a change of behaviour, write them again and review the difference:

    ./run python tests/playthroughs/playthroughs.py
"""

import json
import tempfile
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np

import passgym

FOLDER = Path(__file__).parent
ROOT = FOLDER.parents[1]
X86 = ["--target=x86_64-linux-gnu", "-march=x86-64-v3"]
KERNELS = "dataset://kernels-v0/"

# The program, its flags, the objective, and a strategy to play beside the default.
PROGRAMS = {
    "clamp": ("tests/data/clamp.c", X86, "size", "random"),
    "clamp-cortex-m4": ("tests/data/clamp.c", ["--target=thumbv7em-none-eabi"], "size", "beam"),
    "inventory": ("tests/data/inventory.c", X86, "size", "hill-climbing"),
    "inventory-instcount": ("tests/data/inventory.c", X86, "instcount", "greedy"),
    "tokenizer": ("examples/tokenizer.c", X86, "size", "genetic"),
    "tokenizer-O2": ("examples/tokenizer.c", [*X86, "-O2"], "size", "annealing"),
    "from-rustc": ("tests/data/from-rustc.ll", [], "size", "mcts"),
    "structs": (KERNELS + "structs/8", X86, "size", "surrogate"),
    "branchy-aarch64": (KERNELS + "branchy/8", ["--target=aarch64-none-elf"], "size", "greedy"),
    "sorting-rv32": (KERNELS + "sorting/8", ["--target=riscv32-none-elf"], "size", "genetic"),
    "matmul-cycles": (KERNELS + "matmul/8", X86, "cycles", "hill-climbing"),
    "stencil-cycles": (KERNELS + "stencil/8", X86, "cycles", "random"),
}
ENVIRONMENTS = {"size": "Size-v0", "instcount": "InstCount-v0", "cycles": "Cycles-v0"}
BUDGET = 20
STEPS = 10


def words(plan):
    sites = {"": plan["module"], **plan["sites"]}
    made = {f"{choice} at {site}" if site else choice for site in sites for choice in sites[site]}
    return made | {"opening " + " ".join(plan["opening"])}


def search(program, **options):
    """Each candidate's cost, and how it differs from the best before it."""
    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch, "trace.jsonl")
        result = passgym.tune(program, budget=BUDGET, seed=1, trace=trace, **options)
        best, known = result.baseline, set()
        for line in map(json.loads, trace.read_text().splitlines()):
            cost, made = line["cost"], words(line["plan"])
            changes = [*sorted(made - known), *sorted("drop " + word for word in known - made)]
            yield f"{'rejected' if cost is None else round(cost):>8}  {', '.join(changes)}".rstrip()
            if cost is not None and cost < best:
                best, known = cost, made
    yield f"{result.baseline:.0f} down to {result.cost:.0f}"


def episode(program, flags, objective):
    env = gym.make(f"passgym/{ENVIRONMENTS[objective]}", flags=flags, start="baseline").unwrapped
    env.reset(seed=0, options={"program": program})
    for action in np.random.default_rng(1).integers(env.action_space.n, size=STEPS):
        reward = env.step(action)[1]
        yield f"{env.cost():8.0f}  {env.action_names[action]}, reward {reward:.5f}"
    env.close()


def play(name):
    program, flags, objective, strategy = PROGRAMS[name]
    program = program if program.startswith(KERNELS) else str(ROOT / program)
    options = {"flags": flags, "objective": objective}
    with warnings.catch_warnings(action="ignore", category=passgym.InputWarning):
        suggestion = passgym.suggest(program, **options)
        lines = [f"LLVM {suggestion.llvm}", "", "# suggest"]
        lines.append(f"{suggestion.baseline:.0f} down to {suggestion.cost:.0f}")
        lines += ["", "# tune", *search(program, **options)]
        lines += ["", f"# tune --strategy {strategy}"]
        lines += search(program, strategy=strategy, **options)
        lines += ["", "# an episode", *episode(program, flags, objective)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name in PROGRAMS:
        (FOLDER / f"{name}.txt").write_text(play(name))
