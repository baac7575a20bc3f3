"""Tunes bzip2, lz4, Lua and pugixml through their own builds, and compares with `clang -Oz`.

Other options go to `passgym project tune`. The folder keeps the work, so a rerun resumes.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from corpus import CLANG, object_size, programs

LUA_SCRIPTS = shlex.quote(str(Path(__file__).resolve().parent / "lua"))
CMAKE = (
    "CFLAGS=-Oz CXXFLAGS=-Oz cmake -G Ninja -B out -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=ON "
    "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_POLICY_VERSION_MINIMUM=3.5"
)
PAIRS = 11


class Project(NamedTuple):
    """The commands take their compilers from CC and CXX, and have -Oz in their flags."""

    name: str
    configure: str  # Empty for Make.
    build: str
    clean: str
    check: str
    products: list[str]
    config: str = ""


PROJECTS = [
    Project(
        "bzip2",
        "",
        'make CC="$CC" CFLAGS="-Oz -D_FILE_OFFSET_BITS=64" bzip2 bzip2recover',
        "make clean",
        "make test",
        ["bzip2", "bzip2recover"],
    ),
    Project(
        "lz4",
        f"{CMAKE} -S build/cmake -DBUILD_STATIC_LIBS=ON -DLZ4_BUILD_LEGACY_LZ4C=OFF",
        "ninja -C out",
        "ninja -C out clean",
        # Its CMake build has no tests, so those of its Makefile are linked with the library.
        "for test in fuzzer frametest; do"
        " gcc -Ilib -Iprograms tests/$test.c out/liblz4.a -o out/$test"
        " && out/$test -s1 -i20 || exit; done"
        " && for level in 1 9 12; do out/lz4 -$level <lib/lz4.c | out/lz4 -d | cmp - lib/lz4.c"
        " || exit; done",
        ["out/liblz4.so", "out/lz4"],
    ),
    Project(
        "lua5.4",
        "",
        'make linux CC="$CC" MYCFLAGS="-std=gnu99 -Oz"',
        "make clean",
        f'make test && for script in {LUA_SCRIPTS}/*.lua; do src/lua "$script" || exit; done',
        ["src/lua", "src/luac"],
    ),
    Project(
        "pugixml",
        f"{CMAKE} -DPUGIXML_BUILD_TESTS=ON",
        "ninja -C out pugixml-shared",
        "ninja -C out -t clean pugixml-shared",
        "ninja -C out pugixml-check && out/pugixml-check",
        ["out/libpugixml.so"],
        '[[file]]\npattern = "tests/"\npasses = "baseline"\n',
    ),
]


def processes_below(pid: int) -> Iterator[int]:
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, task.read_text().split()):
            yield child
            yield from processes_below(child)


def resident_pages(pid: int) -> int:
    """Of all that a process has started. Pages that they share count for each."""
    try:
        return sum(
            int(Path(f"/proc/{n}/statm").read_text().split()[1]) for n in processes_below(pid)
        )
    except OSError:  # One has just ended.
        return 0


class Tree:
    """A project's sources as Debian has them, to be built by plain clang or by the launcher."""

    def __init__(self, project: Project, folder: Path, is_tuned: bool) -> None:
        self.project = project
        self.path = folder / project.name / ("tuned" if is_tuned else "plain")
        plain = shlex.join(CLANG)
        self.env = os.environ | {
            "CC": "passgym-cc" if is_tuned else plain,
            "CXX": "passgym-c++" if is_tuned else f"{plain} --driver-mode=g++",
        }
        if not self.path.exists():
            self.unpack()
        self.shell(project.configure)

    def unpack(self) -> None:
        source = Path(programs(f"corpus-v0/{self.project.name}")[0].file)
        cache = next(folder.parent for folder in source.parents if folder.name == "corpus")
        (tarball,) = (cache / "downloads").glob(f"{self.project.name}_*")
        self.path.mkdir(parents=True)
        subprocess.run(["tar", "-xf", tarball, "--strip-components=1", "-C", self.path], check=True)
        (self.path / "passgym.toml").write_text(self.project.config)

    def start(self, command: str) -> subprocess.Popen[bytes]:
        with (self.path / "commands.log").open("ab") as log:
            return subprocess.Popen(
                command, shell=True, cwd=self.path, env=self.env, stdout=log, stderr=log
            )

    def shell(self, command: str) -> None:
        if self.start(command).wait() != 0:
            sys.exit(f"{command} failed; see {self.path}/commands.log")

    def tune(self, options: list[str]) -> None:
        project = self.project
        self.shell(project.clean)
        command = ["passgym", "project", "tune", "out" if project.configure else ".", "--json"]
        command += ["--build", project.build, "--check", project.check, *options]
        text = subprocess.run(
            command, cwd=self.path, env=self.env, check=True, stdout=subprocess.PIPE
        ).stdout
        statuses = [row["status"] for row in json.loads(text)["members"]]
        print(f"{project.name}: {statuses.count('tuned')} of {len(statuses)} compiles tuned")

    def one_job(self) -> str:
        self.shell(self.project.clean)
        return self.project.build.replace("ninja", "ninja -j1")

    def seconds(self) -> float:
        command = self.one_job()
        start = time.perf_counter()
        self.shell(command)
        return time.perf_counter() - start

    def peak_pages(self) -> int:
        process = self.start(self.one_job())
        peak = 0
        while process.poll() is None:
            peak = max(peak, resident_pages(process.pid))
            time.sleep(0.002)
        return peak

    def products(self) -> list[bytes]:
        return [(self.path / name).read_bytes() for name in self.project.products]


def compare(plain: Tree, tuned: Tree) -> float:
    """Returns the geometric mean of the products' sizes over plain clang's."""
    first = tuned.products()
    times = [tuned.seconds() / plain.seconds() for _ in range(PAIRS)]
    memory = tuned.peak_pages() / plain.peak_pages()
    if tuned.products() != first:
        sys.exit("a build from passgym.toml differs from the one that was checked")
    tuned.shell(tuned.project.check)
    print(f"  the same bytes again, in {statistics.median(times):.2f}x the time", end="")
    print(f" ({min(times):.2f} to {max(times):.2f}) and {memory:.2f}x the memory")
    ratios = []
    for name in plain.project.products:
        before, after = (object_size(tree.path / name) for tree in (plain, tuned))
        ratios.append(after / before)
        print(f"  {name}: {before} to {after} bytes, {1 - ratios[-1]:.1%} smaller", flush=True)
    return statistics.geometric_mean(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--folder", type=Path, default=Path("build/projects"))
    parser.add_argument("--only", nargs="+", choices=[project.name for project in PROJECTS])
    arguments, options = parser.parse_known_args()
    ratios = []
    for project in PROJECTS:
        if project.name in (arguments.only or [project.name]):
            plain, tuned = (Tree(project, arguments.folder.resolve(), it) for it in (False, True))
            tuned.tune(options)
            ratios.append(compare(plain, tuned))
    print(f"geometric mean of the projects: {1 - statistics.geometric_mean(ratios):.1%} smaller")


if __name__ == "__main__":
    main()
