"""The corpus's files and the stock tools, for the benchmark scripts."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

CLANG = ["clang", "--no-default-config", "--sysroot=/"]


class Program(NamedTuple):
    name: str
    file: str
    flags: list[str]


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def programs(dataset: str) -> list[Program]:
    listed = json.loads(run("passgym", "dataset", "list", dataset, "--json"))["programs"]
    return [Program(row["name"], row["file"], row["flags"]) for row in listed]


def object_size(path: Path) -> int:
    text, data = run("llvm-size", path).splitlines()[1].split()[:2]
    return int(text) + int(data)
