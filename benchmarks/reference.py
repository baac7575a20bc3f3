"""Measures the figures of docs/benchmarks.md on Debian's sources of Lua, bzip2 and libgsm.

Run it as `./run python benchmarks/reference.py baseline|size|speed [PASSGYM OPTIONS]`.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import passgym

# The 15 reference files, by Debian source package.
REFERENCE = {
    "libgsm": ["preprocess", "add", "lpc", "long_term", "rpe", "short_term"],
    "bzip2": ["huffman", "blocksort"],
    "lua5.4": ["ltable", "ldo", "ldump", "lutf8lib", "ltablib", "llex", "lobject"],
}
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "passgym"


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def download(folder: Path) -> None:
    """Uses the machine's own apt sources, with private lists so that nothing else changes."""
    (folder / "parts").mkdir()
    (folder / "lists/partial").mkdir(parents=True)
    for source in [*Path("/etc/apt").glob("*.list"), *Path("/etc/apt/sources.list.d").iterdir()]:
        if source.name in ("sources.list", "debian.sources"):
            text = re.sub(r"(?m)^(Types: )?deb(?= |$)", r"\1deb-src", source.read_text())
            (folder / "parts" / source.name).write_text(text)
    apt = [
        "apt-get",
        "-oDir::Etc::SourceList=/dev/null",
        f"-oDir::Etc::SourceParts={folder}/parts",
        f"-oDir::State::Lists={folder}/lists",
        "-oDir::Cache::pkgcache=",
        "-oDir::Cache::srcpkgcache=",
    ]
    run(*apt, "update")
    run(*apt, "source", *REFERENCE, cwd=folder)
    # Debian's Lua includes this header, which its package build writes.
    (folder / "lua5.4-deb-multiarch.h").write_text(
        '#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"\n'
    )


def sources() -> Path:
    folder = CACHE / "reference"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            partial = Path(scratch) / "reference"
            partial.mkdir()
            download(partial)
            partial.rename(folder)
    return folder


def flags() -> list[str]:
    include = next(sources().glob("libgsm-*/inc"))
    return [f"-I{sources()}", f"-I{include}", "-DSASR", "-DNeedFunctionPrototypes=1"]


def reference_files() -> list[Path]:
    return [
        next(sources().glob(f"{package}-*/**/{name}.c"))
        for package, names in REFERENCE.items()
        for name in names
    ]


def check_baseline(_options: list[str]) -> None:
    """Compares the environment's own baseline with plain clang, on every file that it compiles."""
    # In .pc are the files as they were before Debian's patches.
    files = [file for file in sorted(sources().rglob("*.c")) if ".pc" not in file.parts]
    env = passgym.PassEnv(flags=flags(), start="baseline")
    compiled = same_size = same_bytes = 0
    with tempfile.TemporaryDirectory() as scratch:
        plain, ours = Path(scratch, "plain.o"), Path(scratch, "ours.o")
        for file in files:
            clang = ["clang", "--no-default-config", "--sysroot=/", "-Oz", "-w", *flags()]
            if subprocess.run([*clang, "-c", file, "-o", plain], capture_output=True).returncode:
                print(f"clang refuses {file.relative_to(sources())}")
                continue
            text, data = run("llvm-size", plain).splitlines()[1].split()[:2]
            env.reset(options={"program": file})
            env.write(ours)
            compiled += 1
            same_size += env.baseline_cost() == int(text) + int(data)
            same_bytes += ours.read_bytes() == plain.read_bytes()
    print(f"{compiled} files: {same_size} of the same size, {same_bytes} identical in every byte")
    sys.exit(compiled == 0 or same_size != compiled)


def measure_size(options: list[str]) -> None:
    def ratio(file: Path) -> float:
        report = json.loads(run("passgym", "tune", file, "--json", *options, "--", *flags()))
        print(f"{file.name:<14}{report['baseline']:>7}{report['cost']:>7}{report['saving']:>8.1%}")
        return float(report["cost"] / report["baseline"])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ratios = list(pool.map(ratio, reference_files()))
    print(f"geometric mean: {1 - statistics.geometric_mean(ratios):.2%} smaller than clang -Oz")


def measure_speed(options: list[str]) -> None:
    print(run("passgym", "bench", "speed", *reference_files(), *options, "--", *flags()), end="")


if __name__ == "__main__":
    commands = {"baseline": check_baseline, "size": measure_size, "speed": measure_speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=commands)
    arguments, rest = parser.parse_known_args()
    commands[arguments.figure](rest)
