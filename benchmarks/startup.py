"""Times `import passgym` and the first reset in new processes, beside Gymnasium's own import."""

import argparse
import statistics
import subprocess
import sys

TIMER = "import time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"
FLOOR = "import gymnasium"
FIRST_RESET = "import gymnasium, passgym; gymnasium.make('passgym/{}-v0').reset(seed=0)"


def seconds(code: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", TIMER.format(code)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    trials = {FLOOR: FLOOR} | {name: FIRST_RESET.format(name) for name in ["InstCount", "Size"]}
    times: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(1 + rounds):
        for name, code in trials.items():
            times[name].append(seconds(code))
    warm = {name: statistics.median(values[1:]) for name, values in times.items()}
    for name, value in warm.items():
        print(f"{name}: {value:.2f} s, {value / warm[FLOOR]:.1f}x")


if __name__ == "__main__":
    main()
