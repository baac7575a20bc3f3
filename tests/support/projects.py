"""Runs `passgym project` in the current directory."""

import json
import os
import tomllib
from pathlib import Path

import pytest
from helpers import output, run

QUICK = ["--budget", "6"]
LIBRARY = ["bench.c", "checksum.c", "matches.c", "test.c", "varint.c"]
CAN_COPY = run("unshare", "--map-root-user", "--mount", "true").returncode == 0
needs_a_copy = pytest.mark.skipif(not CAN_COPY, reason="this machine allows no mount namespace")


def tune(*arguments, **options):
    return json.loads(output("passgym", "project", "tune", "--json", *arguments, **options))


def refusal(*arguments, **options):
    result = run("passgym", "project", "tune", "--budget=1", *arguments, **options)
    assert result.returncode == 2, result.stdout + result.stderr
    return result.stderr


def column(report, key):
    return {row["member"]: row[key] for row in report["members"]}


def write_database(*commands):
    entries = [
        {"directory": os.getcwd(), "file": file, "arguments": ["passgym-cc", *flags, "-c", file]}
        for file, *flags in commands
    ]
    Path("compile_commands.json").write_text(json.dumps(entries))


def sources():
    return {path: path.read_bytes() for path in [Path("Makefile"), *Path().glob("*.[ch]")]}


def snapshot(folder="."):
    """Every file but our own work, with its time unless it is a source."""
    files = [p for p in Path(folder).rglob("*") if p.is_file() and ".passgym" not in p.parts]
    return {
        path: (path.read_bytes(), path.suffix == ".c" or path.stat().st_mtime_ns) for path in files
    }


def entries():
    """The [[tuned]] entries of passgym.toml, by their patterns."""
    tables = tomllib.loads(Path("passgym.toml").read_text("utf-8-sig"))["tuned"]
    return {str(table.pop("pattern")): table for table in tables}


def script(path, text):
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)
    return str(Path(path).absolute())
