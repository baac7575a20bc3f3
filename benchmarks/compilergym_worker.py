"""Times one gym for compilergym_comparison.py, so that the same code times both.

Each line of standard input is a trial, as JSON, and gets a line in reply.
"""

import fcntl
import importlib
import json
import os
import random
import socket
import struct
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

Trial = dict[str, Any]

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class StepError(Exception):
    """A pass crashed, or the gym ended the episode for another reason."""


class Gym(Protocol):
    def start(self, trial: Trial) -> tuple[Any, list[str]]:
        """An environment at the start of an episode, its baseline known, and its actions."""

    def reset(self, env: Any) -> None: ...

    def step(self, env: Any, action: int) -> None: ...

    def instructions(self, env: Any) -> int: ...

    def close(self) -> None: ...


class Passgym:
    def __init__(self) -> None:
        self._make = importlib.import_module("gymnasium").make
        warnings.simplefilter("ignore", importlib.import_module("passgym").InputWarning)
        self._envs: dict[tuple[str, ...], Any] = {}

    def start(self, trial: Trial) -> tuple[Any, list[str]]:
        # One environment for each kind of trial, so that none learns from another.
        key = trial["kind"], trial["reward"], trial["action_set"]
        if key not in self._envs:
            self._envs[key] = self._make(
                {"instcount": "passgym/InstCount-v0", "size": "passgym/Size-v0"}[trial["reward"]],
                observation="autophase",
                actions=trial["action_set"],
                **({"cache_mb": 0} if trial["kind"] == "step" else {}),
            )
        env = self._envs[key]
        self._options = {"program": trial["program"], "flags": trial["flags"]}
        self.reset(env)
        env.unwrapped.baseline_cost()
        return env, list(env.unwrapped.action_names)

    def reset(self, env: Any) -> None:
        env.reset(options=self._options)

    def step(self, env: Any, action: int) -> None:
        _, _, failed, _, info = env.step(action)
        if failed:
            raise StepError(info["failure"])

    def random_plan(self, trial: Trial) -> dict[str, float]:
        """The steps that change code in a random episode of Plan-v0, with their count."""
        rng, total, is_over = random.Random(0), Counter[str](), False
        with closing(self._make("passgym/Plan-v0")) as env:
            _, info = env.reset(options={"program": trial["program"], "flags": trial["flags"]})
            env.unwrapped.cost()

            def step(action: int) -> None:
                nonlocal info, is_over
                _, _, is_over, _, info = env.step(action)

            while not is_over:
                times = timed(step, [rng.choice(info["action_mask"].nonzero()[0])])
                if info["changed"]:
                    total.update({**times, "count": 1})
        if not total:
            raise StepError("no step changed the code")
        return dict(total)

    def instructions(self, env: Any) -> int:
        labels = env.unwrapped.labels("autophase")
        return int(env.unwrapped.observe("autophase")[labels.index("TotalInsts")])

    def close(self) -> None:
        for env in self._envs.values():
            env.close()


class CompilerGym:
    def __init__(self) -> None:
        with socket.socket() as handle:  # A new network's loopback starts down.
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        self._package = importlib.import_module("compiler_gym")
        self._source: list[str] = []
        self._env: Any = None

    def start(self, trial: Trial) -> tuple[Any, list[str]]:
        if self._source != (source := [trial["program"], *trial["flags"]]):
            self._source = source
            # It runs no passes here. -Oz marks the functions as passgym's front end does.
            self._benchmark = self._package.envs.llvm.make_benchmark(
                source[0], copt=["--sysroot=/", *source[1:], "-Oz"], system_includes=False
            )
        if self._env is None:  # Without a benchmark it would download its default one.
            self._env = self._package.make(
                "llvm-v0", benchmark=self._benchmark, observation_space="Autophase"
            )
        rewards = {"instcount": "IrInstructionCountOz", "size": "ObjectTextSizeOz"}
        self._env.reset(benchmark=self._benchmark, reward_space=rewards[trial["reward"]])
        return self._env, [flag.removeprefix("-") for flag in self._env.action_space.flags]

    def reset(self, env: Any) -> None:
        env.reset()

    def step(self, env: Any, action: int) -> None:
        _, _, failed, info = env.step(action)
        if failed:
            raise StepError(info.get("error_details"))

    def instructions(self, env: Any) -> int:
        return int(env.observation["IrInstructionCount"])

    def close(self) -> None:
        if self._env is not None:
            self._env.close()


def services_cpu_seconds() -> float:
    """Of this process's children, and of the tools that they have run."""
    seconds = 0.0
    lists = Path("/proc/self/task").glob("*/children")
    for pid in (int(child) for children in lists for child in children.read_text().split()):
        fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
        seconds += (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
        seconds += time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid gives.
    return seconds


def timed(operation: Callable[[int], None], actions: list[int]) -> dict[str, float]:
    cpu_start, start = services_cpu_seconds() + time.process_time(), time.perf_counter()
    for action in actions:
        operation(action)
    seconds = time.perf_counter() - start
    cpu_seconds = time.process_time() + services_cpu_seconds() - cpu_start
    return {"seconds": seconds, "cpu_seconds": cpu_seconds}


def run_trial(gym: Gym, trial: Trial) -> dict[str, Any]:
    if trial["kind"] == "plan" and isinstance(gym, Passgym):
        return gym.random_plan(trial)
    env, names = gym.start(trial)
    if trial["kind"] == "names":
        return {"names": names}

    def step(action: int) -> None:
        gym.step(env, action)

    def reset_and_step(action: int) -> None:
        gym.reset(env)
        gym.step(env, action)

    def fork_and_step(action: int) -> None:
        fork = env.unwrapped.fork()
        try:
            gym.step(fork, action)
        finally:
            fork.close()

    operations: dict[str, Callable[[int], None]] = {
        "step": step,
        "plan": step,  # CompilerGym has only passes.
        "repeat": step,
        "reset": lambda _: gym.reset(env),
        "reset and step": reset_and_step,
        "fork": lambda _: env.unwrapped.fork().close(),
        "fork and step": fork_and_step,
    }
    before = gym.instructions(env)
    for name in trial["opening"]:
        step(names.index(name))
    if trial["kind"] == "repeat":
        gym.reset(env)
    times = timed(operations[trial["kind"]], [names.index(name) for name in trial["actions"]])
    return {**times, "instructions": [before, gym.instructions(env)]}


def main() -> None:
    gym: Gym = Passgym() if sys.argv[1] == "passgym" else CompilerGym()
    with closing(gym), os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # What a service prints must not mix with the replies.
        for line in sys.stdin:
            try:
                reply = run_trial(gym, json.loads(line))
            except StepError as error:
                reply = {"failure": str(error)}
            print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
