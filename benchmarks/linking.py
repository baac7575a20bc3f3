"""Links Lua and bzip2 from tuned objects, and compares what they do with a plain clang build."""

import bz2
import hashlib
import json
import os
import random
import shutil
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from corpus import CLANG, Program, object_size, programs, run

SCRIPTS = Path(__file__).resolve().parent / "lua"
SECONDS_PER_RUN = 120


class Outcome(NamedTuple):
    status: int | None  # None if it did not end.
    out: bytes
    err: bytes


# Each trial's name, what happened, and whether that is what a working program does.
Trials = Iterator[tuple[str, Outcome, bool]]


def attempt(build: Path, *command: str | Path, given: bytes = b"") -> Outcome:
    """Runs a program inside its build's folder, so that its messages name no folder."""
    try:
        done = subprocess.run(
            command, cwd=build, input=given, capture_output=True, timeout=SECONDS_PER_RUN
        )
    except subprocess.TimeoutExpired:
        return Outcome(None, b"", b"")
    return Outcome(done.returncode, done.stdout, done.stderr)


def try_lua(build: Path) -> Trials:
    for script in sorted(SCRIPTS.glob("*.lua")):
        source = attempt(build, "./lua", script)
        yield script.name, source, source.status == 0 and source.out != b""
        compiled = attempt(build, "./luac", "-o", "-", script)
        yield f"{script.name}, compiled", compiled, compiled.status == 0
        loaded = attempt(build, "./lua", "-", given=compiled.out)
        yield f"{script.name}, from bytecode", loaded, loaded == source
    failing = attempt(build, "./lua", "-e", "local function f() error('no') end f()")
    yield "an uncaught error", failing, failing.status == 1
    session = attempt(build, "./lua", "-i", given=b"x = 6 *\n7\nx, 1 // 0.0\n= nil .. 1\n")
    yield "an interactive session", session, b"42\tinf" in session.out


def samples() -> dict[str, bytes]:
    rng = random.Random(0)
    text = b"".join(Path(file.file).read_bytes() for file in programs("corpus-v0/lua5.4"))
    return {
        "nothing": b"",
        "one byte": b"x",
        "text": text,
        "noise": rng.randbytes(300_000),
        "runs": b"".join(bytes([rng.randrange(4)]) * rng.randrange(600) for _ in range(2_000)),
        "a short period": b"abcab" * 60_000,  # Takes the sort for repetitive blocks.
    }


def try_bzip2(build: Path) -> Trials:
    inputs = samples()
    for name, data in inputs.items():
        for level in (1, 9):
            packed = attempt(build, "./bzip2", f"-{level}", "-vv", given=data)
            yield f"{name} at -{level}", packed, packed.out == bz2.compress(data, level)
            for option in ("-d", "-ds"):
                back = attempt(build, "./bzip2", option, given=packed.out)
                yield f"{name} at -{level}, {option}", back, back[:2] == (0, data)

    damaged = bytearray(bz2.compress(inputs["text"], 1))
    damaged[len(damaged) // 2] ^= 0x10
    (build / "damaged.bz2").write_bytes(damaged)
    tested = attempt(build, "./bzip2", "-t", "damaged.bz2")
    yield "a damaged file", tested, tested.status == 2
    (build / "rec00001damaged.bz2").unlink(missing_ok=True)
    rescue = attempt(build, "./bzip2recover", "damaged.bz2")
    yield "its blocks", rescue, rescue.status == 0
    block = attempt(build, "./bzip2", "-dc", "rec00001damaged.bz2")
    yield "its first block", block, block.status == 0 and inputs["text"].startswith(block.out)


class Project(NamedTuple):
    name: str
    mains: list[str]
    tables: list[str]  # Files without code, which no dataset lists.
    trials: Callable[[Path], Trials]


PROJECTS = [
    Project("lua5.4", ["lua", "luac"], ["lctype", "lopcodes"], try_lua),
    Project("bzip2", ["bzip2", "bzip2recover"], ["crctable", "randtable"], try_bzip2),
]


def object_of(file: Program, build: Path) -> Path:
    return build / f"{Path(file.file).stem}.o"


def compile_plainly(file: Program, build: Path) -> None:
    run(*CLANG, "-Oz", *file.flags, "-c", file.file, "-o", object_of(file, build))


def tune(file: Program, build: Path, options: list[str]) -> None:
    """The report is written last, and marks the file as done."""
    path = object_of(file, build)
    report = path.with_suffix(".json")
    if not (report.exists() and path.exists()):
        text = run("passgym", "tune", file.name, "--json", "-o", path, *options)
        if json.loads(text)["interrupted"]:
            raise KeyboardInterrupt
        path.with_suffix(".partial").write_bytes(text)
        path.with_suffix(".partial").rename(report)
    costs = json.loads(report.read_text())
    print(f"{path.stem:<14}{costs['baseline']:>7}{costs['cost']:>7}{costs['saving']:>8.1%}")


def link(project: Project, files: list[Program], build: Path) -> int:
    """Returns the size of the objects."""
    objects = [object_of(file, build) for file in files]
    library = [path for path in objects if path.stem not in project.mains]
    for main in project.mains:
        run(*CLANG, build / f"{main}.o", *library, "-lm", "-o", build / main)
    return sum(map(object_size, objects))


def check_project(project: Project, folder: Path, options: list[str]) -> bool:
    code = programs(f"corpus-v0/{project.name}")
    tables = [programs(f"corpus-v0/{project.name}/{name}")[0] for name in project.tables]
    plain, tuned = folder / project.name / "plain", folder / project.name / "tuned"
    for build in (plain, tuned):
        build.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda file: compile_plainly(file, plain), code + tables))
        list(pool.map(lambda file: tune(file, tuned, options), code))
    for file in tables:
        compile_plainly(file, tuned)
    before, after = (link(project, code + tables, build) for build in (plain, tuned))

    trials = list(zip(project.trials(plain), project.trials(tuned), strict=True))
    wrong = 0
    for (name, expected, is_sound), (_, outcome, _) in trials:
        if not is_sound or outcome != expected:
            wrong += 1
            print(
                f"FAILED {name}: {'the tuned build differs' if is_sound else 'in the plain build'}"
            )
    print(
        f"{project.name}: {len(code)} files tuned, {before} to {after} bytes "
        f"({1 - after / before:.2%} smaller); {len(trials) - wrong} of {len(trials)} runs agree"
    )
    return wrong == 0


def check_linked_programs(folder: Path, options: list[str]) -> bool:
    """Only a run with the same options and the same passgym takes up earlier work."""
    key = hashlib.sha256(json.dumps(options).encode())
    for tool in ("passgym", "passgym-service"):
        key.update(Path(shutil.which(tool) or tool).read_bytes())
    work = folder.resolve() / key.hexdigest()[:12]
    print(f"working in {work}")
    results = [check_project(project, work, options) for project in PROJECTS]
    return all(results)
