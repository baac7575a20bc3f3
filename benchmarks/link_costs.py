"""Compares the time and memory of tuning a link, and of building with its plan, with stock LTO's.

Other options go to `passgym tune`.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from corpus import CLANG
from whole_programs import SMALL, TOOLS, behaviour, code_bytes, inputs_of, shell, target_named

REPEATS = 3


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # The peak of all its processes together. Shared pages count once.


def usage_of(*command: str, output: str = os.devnull) -> Usage:
    start, peak = time.monotonic(), 0
    with Path(output).open("w") as file, psutil.Popen(command, stdout=file) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.05)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(time.monotonic() - start, peak / 2**20)


def configure(plan: dict[str, Any]) -> None:
    """JSON's strings are TOML's too."""
    lines = ["format_version = 2", "[[file]]", "pattern = 'built'", "link = true"]
    lines += [f"{key} = {json.dumps(plan[key])}" for key in ("opening", "module") if key in plan]
    lines.append("[file.sites]")
    sites = plan.get("sites", {})
    lines += [f"{json.dumps(site)} = {json.dumps(choices)}" for site, choices in sites.items()]
    Path("passgym.toml").write_text("\n".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--project", default="sqlite3", choices=[tool.project for tool in TOOLS])
    parser.add_argument("--folder", type=Path, default=Path("build/link-costs"))
    arguments, options = parser.parse_known_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    (program,) = (tool for tool in TOOLS if tool.project == arguments.project)
    target = target_named("x86-64")
    shell(program.prepare, program)
    compiling = ["-Oz", *inputs_of(program), *SMALL]
    linking = ["-Oz", "-flto", "-fuse-ld=lld", *target.flags]
    objects = [f"{Path(word).stem}.o" for word in compiling if word.endswith(".c")]

    usage_of(*CLANG, "-c", *compiling)
    link = min(usage_of(*CLANG, *objects, *linking, "-o", "stock") for _ in range(REPEATS))
    tuning = ["passgym", "tune", *objects, "--json", "-o", "tuned", *options, "--", *linking]
    tune = usage_of(*tuning, output="report.json")
    print(f"stock link: {link.seconds:.1f} s, {link.megabytes:.0f} MB")
    print(f"tune: {tune.seconds / link.seconds:.1f} times its time,", end=" ")
    print(f"{tune.megabytes / link.megabytes:.1f} times its memory", flush=True)

    configure(json.loads(Path("report.json").read_text())["plan"])
    ratios, files = [], set()
    for _ in range(REPEATS):
        stock = usage_of(*CLANG, *compiling, *linking, "-o", "stock")
        built = usage_of("passgym-cc", *compiling, *linking, "-o", "built")
        ratios.append(built.seconds / stock.seconds)
        files.add(Path("built").read_bytes())
    print(f"build with the plan: {statistics.median(ratios):.2f} times the stock build's time")
    print(f"different files from {REPEATS} builds: {len(files)}")
    print("code:", *(f"{name} {code_bytes(name)}" for name in ("stock", "tuned", "built")))
    if behaviour("built", program, target) != behaviour("stock", program, target):
        parser.exit(1, "the built program behaves otherwise than the stock one\n")


if __name__ == "__main__":
    main()
