"""Runs programs after random pipelines, beside clang's. Exits with 1 on a wrong result."""

import argparse
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import passgym

PER_PROGRAM = 10
CSMITH_ONE_IN = 5


def outcome(env: passgym.PassEnv, program: str, actions: list[int]) -> str:
    env.reset(options={"program": program})
    _, _, failed, _, info = env.multistep(actions)
    if failed:
        return f"ended by {info['failure']['kind']}"
    try:
        return "right" if env.check() else "not runnable"
    except passgym.CompilerError as error:
        return f"WRONG: {str(error).splitlines()[0]}"


def runs_unoptimised(env: passgym.PassEnv) -> bool:
    try:
        return env.check()
    except passgym.CompilerError as error:
        if str(error).startswith("timeout"):
            return False
        raise


def shortest(env: passgym.PassEnv, program: str, actions: list[int]) -> list[str]:
    for place in reversed(range(len(actions))):
        fewer = actions[:place] + actions[place + 1 :]
        if outcome(env, program, fewer).startswith("WRONG"):
            actions = fewer
    return [env.action_names[action] for action in actions]


def try_program(number: int, arguments: argparse.Namespace) -> Counter[str]:
    """The default actions for size and for speed take turns."""
    rng = np.random.default_rng([arguments.seed, number])
    drawn = "csmith-v0" if number % CSMITH_ONE_IN == 0 else "kernels-v0"
    env = passgym.PassEnv(
        objective=["instcount", "cycles"][number % 2],
        dataset=arguments.dataset or drawn,
        actions=arguments.actions,
        reward="final",
        horizon=1000,
    )
    program = env.reset(seed=int(rng.integers(2**31)))[1]["program"]
    # Some of Csmith's never end, or end in time only once they are optimised.
    while not arguments.dataset and not runs_unoptimised(env):
        program = env.reset()[1]["program"]
    outcomes = Counter[str]()
    for _ in range(PER_PROGRAM):
        actions = rng.integers(len(env.action_names), size=rng.integers(20, 61)).tolist()
        result = outcome(env, program, actions)
        outcomes[result.partition(":")[0]] += 1
        if result.startswith("WRONG"):
            print(program, shortest(env, program, actions), result, flush=True)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipelines", type=int, default=5000)
    parser.add_argument("--dataset", help="by default, generated kernels and Csmith's programs")
    parser.add_argument("--actions", nargs="+", default=["default"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    total = Counter[str]()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        numbers = range(arguments.pipelines // PER_PROGRAM)
        for outcomes in pool.map(lambda number: try_program(number, arguments), numbers):
            total += outcomes
            if total.total() % 500 == 0:
                print(total.total(), "pipelines", flush=True)
    print(dict(total))
    raise SystemExit("WRONG" in total)


if __name__ == "__main__":
    main()
