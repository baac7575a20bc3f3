"""A greedy agent for Inline-v0. At each call it plays the other answer to the end on a fork."""

import argparse
from typing import Any

import passgym

HOPELESS_COST = 150  # LLVM's estimate, above which it is not worth a compile to try inlining.


def callee_of(info: dict[str, Any]) -> str:
    return str(info["site"].split(":")[-2])


def finish(env: passgym.InlineEnv, action: int, answers: dict[str, int]) -> float:
    """The saving after this action, if later calls get their callee's answer or else LLVM's."""
    fork = env.fork()
    while True:
        _, reward, terminated, _, info = fork.step(action)
        if terminated:
            return float(reward)
        action = answers.get(callee_of(info), int(info["default_action"]))


class Greedy:
    def __init__(self) -> None:
        self.saving = 0.0
        self.answers: dict[str, int] = {}
        self.seen: set[str] = set()

    def __call__(self, observation: Any, info: dict[str, Any], env: passgym.InlineEnv) -> int:
        if "program" in info:  # An episode has begun.
            self.saving, self.answers, self.seen = 0.0, {}, set()
        if info["site"] == "module":  # The program has no call to ask about.
            return 0
        features, callee = dict(zip(env.labels("mlgo"), observation, strict=True)), callee_of(info)
        action = int(self.answers.get(callee, info["default_action"]))
        other = 1 - action
        if other == 1 and features["cost_estimate"] > HOPELESS_COST:
            return action
        trials = [self.answers]
        # A callee goes only once all of its calls are inlined, so try that at the first of them.
        if callee not in self.seen and features["callee_users"] > 1:
            trials.append({**self.answers, callee: other})
        self.seen.add(callee)
        for answers in trials:
            if (saving := finish(env, other, answers)) > self.saving:
                action, self.saving, self.answers = other, saving, answers
        return action


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", nargs="?", default="corpus-v0/reference")
    print(passgym.evaluate(Greedy(), parser.parse_args().dataset, env="passgym/Inline-v0"))
