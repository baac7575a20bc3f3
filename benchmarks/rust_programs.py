"""Tunes programs from Debian's Rust crates, runs them, and compares with plain cargo's smallest.

Other options go to `passgym project tune`. The folder keeps the work, so a rerun resumes.
"""

import argparse
import json
import os
import shutil
import statistics
from pathlib import Path
from typing import NamedTuple

from corpus import run
from whole_programs import code_bytes


class Crate(NamedTuple):
    name: str
    main: str  # A program that comes with it.
    arguments: str  # For the shell, with any input.


CRATES = [
    Crate("xml-rs", "src/analyze.rs", "<text.xml"),
    Crate("roxmltree", "examples/ast.rs", "text.xml"),
    Crate("weezl", "examples/lzw-compress.rs", "<text.xml"),
    Crate("pico-args", "examples/app.rs", "--number 3 --width 7 --input text.xml out"),
]
DEPENDENCIES = ["xmlparser"]
TEXT = """<?xml version="1.0"?><log xmlns="urn:log" xmlns:u="urn:unit"><!-- two -->
<entry at="1" u:kind="heat">21 &amp; rising</entry><entry at="2"><![CDATA[<22>]]></entry></log>"""
MANIFEST = """[package]
name = "program"
version = "0.1.0"
edition = "{edition}"

[dependencies]
{name} = "*"

[profile.release]
opt-level = "z"
lto = "fat"
codegen-units = 1
panic = "abort"
"""


def fetch() -> Path:
    """Unpacks the crates in the working directory, for the projects below it to use."""
    registry = Path("usr/share/cargo/registry").absolute()
    if not registry.exists():
        names = [*(crate.name for crate in CRATES), *DEPENDENCIES]
        run("apt-get", "download", "-qq", *(f"librust-{name}-dev" for name in names))
        for package in Path().glob("*.deb"):
            run("dpkg", "--extract", package, ".")
    Path(".cargo").mkdir(exist_ok=True)
    Path(".cargo/config.toml").write_text(
        'build.rustflags = ["-Cforce-unwind-tables=no"]\n'
        f'source.crates-io.replace-with = "debian"\nsource.debian.directory = "{registry}"\n'
    )
    return registry


def measure(crate: Crate, registry: Path, options: list[str]) -> float:
    """In the working directory. Returns the ratio of code bytes."""
    (source,) = registry.glob(f"{crate.name}-[0-9]*")
    Path("src").mkdir(exist_ok=True)
    shutil.copy(source / crate.main, "src/main.rs")
    edition = 2018 if "edition" in (source / "Cargo.toml").read_text() else 2015
    Path("Cargo.toml").write_text(MANIFEST.format(name=crate.name, edition=edition))
    Path("text.xml").write_text(TEXT)
    run("cargo", "build", "--quiet", "--release", "--target-dir=stock")
    run("sh", "-c", f"stock/release/program {crate.arguments} | sort >expected; test -s expected")
    check = f"target/release/program {crate.arguments} | sort | cmp - expected"
    report = json.loads(run("passgym", "project", "tune", "--json", "--check", check, *options))
    before, after = (code_bytes(f"{folder}/release/program") for folder in ("stock", "target"))
    status = report["members"][0]["status"]
    print(f"{crate.name:<12}{before:>8}{after:>8}{1 - after / before:>8.1%}  {status}", flush=True)
    return after / before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--folder", type=Path, default=Path("build/rust-programs"))
    parser.add_argument("--only", nargs="+", choices=[crate.name for crate in CRATES])
    arguments, options = parser.parse_known_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    registry = fetch()
    ratios = []
    for crate in CRATES:
        if crate.name in (arguments.only or [crate.name]):
            (folder / crate.name).mkdir(exist_ok=True)
            os.chdir(folder / crate.name)
            ratios.append(measure(crate, registry, options))
    print(f"geometric mean: {1 - statistics.geometric_mean(ratios):.1%} less code")


if __name__ == "__main__":
    main()
