"""Checks and measures passgym on the test corpus: Lua, bzip2 and libgsm.

Run it as `./run python benchmarks/reference.py baseline|levels|compilergym|link [OPTIONS]`.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compilergym_comparison import compare, make_parser
from corpus import CLANG, Program, object_size, programs, run
from linking import check_linked_programs

import passgym


def check_baseline() -> bool:
    """Compares the environment's own baseline with plain clang."""
    files = programs("corpus-v0/test")
    env = passgym.PassEnv(start="baseline")
    same_size = same_bytes = 0
    with tempfile.TemporaryDirectory() as scratch:
        plain, ours = Path(scratch, "plain.o"), Path(scratch, "ours.o")
        for file in files:
            run(*CLANG, "-Oz", *file.flags, "-c", file.file, "-o", plain)
            env.reset(options={"program": file.name})
            env.write(ours)
            same_size += env.baseline_cost() == object_size(plain)
            same_bytes += ours.read_bytes() == plain.read_bytes()
    print(f"{len(files)} files: {same_size} of the same size, {same_bytes} identical in every byte")
    return same_size == len(files)


def check_levels() -> bool:
    """Compares a short search with plain clang at its other levels."""

    def ratio_of(file: Program) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            plain = Path(scratch, "plain.o")
            sizes = []
            for level in ["-Os", "-O1", "-O2"]:
                run(*CLANG, *file.flags, level, "-c", file.file, "-o", plain)
                sizes.append(object_size(plain))
        ratio = passgym.tune(file.name, budget=60).cost / max(min(sizes), 1)
        if ratio > 1:
            print(f"{file.name} is {ratio - 1:.1%} larger than the best of those levels")
        return ratio

    with ThreadPoolExecutor(2) as pool:
        ratios = list(pool.map(ratio_of, programs("corpus-v0/test")))
    print(f"{len(ratios)} files: {sum(r > 1 for r in ratios)} larger than -Os, -O1 or -O2")
    return max(ratios) <= 1


def compare_with_compilergym(options: list[str]) -> None:
    files = {Path(file.file): file.flags for file in programs("corpus-v0/reference")}
    compare(files, make_parser().parse_args(options))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("baseline", help="compare the baseline with plain clang")
    commands.add_parser("levels", help="compare a search of 60 with -Os, -O1 and -O2")
    commands.add_parser("compilergym", help="time steps beside CompilerGym", add_help=False)
    link = commands.add_parser(
        "link", help="tune Lua and bzip2, link them and run them", allow_abbrev=False
    )
    link.add_argument(
        "--folder", type=Path, default=Path("build/link"), help="keeps the work, so a rerun resumes"
    )
    arguments, options = parser.parse_known_args()
    if arguments.command == "link":
        return check_linked_programs(arguments.folder, options)
    if arguments.command == "compilergym":
        compare_with_compilergym(options)
        return True
    parser.parse_args()  # It takes no options.
    return check_levels() if arguments.command == "levels" else check_baseline()


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
