"""A greedy agent for Plan-v0. It tries each choice on a fork, and makes those that pay."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np

import passgym

MOST_TRIALS = 80  # At one site.
# Choices that act early come first, since they change what the later ones are worth.
FIRST = ("opening=", "baseline-", "inline=", "level=", "minsize", "without-", "-")
PASSES = ("mergefunc", "early-cse", "gvn-hoist", "simplifycfg-hoist", "sink", "jump-threading")
LOOP_PASSES = ("loop-rotate", "indvars", "loop-reduce")
ATTRIBUTES = ("frame-pointer", "no-", "tune=", "likely=", "blocks=", "copy-", "skip-")


class Greedy:
    def __init__(self) -> None:
        self.pending: Iterator[int] = iter(())

    def __call__(self, _: Any, info: dict[str, Any], env: passgym.PlanEnv) -> int:
        if "program" in info:  # An episode has begun.
            self.pending = iter(())
        if (action := next(self.pending, None)) is None:
            self.pending = self.choices_at_site(env)
            action = next(self.pending)
        return action

    def choices_at_site(self, env: passgym.PlanEnv) -> Iterator[int]:
        names, order = env.action_names, (*FIRST, *PASSES, *LOOP_PASSES, *ATTRIBUTES, "")

        def rank(action: int) -> int:
            return next(i for i, lead in enumerate(order) if names[action].startswith(lead))

        legal = [int(action) for action in np.flatnonzero(env.action_masks())[1:]]
        for action in sorted(legal, key=rank)[:MOST_TRIALS]:
            if env.action_masks()[action] and env.fork().step(action)[1] > 0:
                yield action
        yield names.index("next")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", nargs="?", default="corpus-v0/reference")
    print(passgym.evaluate(Greedy(), parser.parse_args().dataset))
