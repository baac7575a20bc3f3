"""Compiles through the launcher, and through the tools that it must agree with."""

import os
from pathlib import Path

from helpers import CLANG, output, run


def launch(options, *arguments, program="passgym-cc", env=None, **more):
    env = os.environ | {"PASSGYM_OPTIONS": options} | (env or {})
    return run(program, *arguments, env=env, **more)


def launched(options, *arguments, **more):
    """What the launcher writes, which it must do without a word."""
    result = launch(options, *arguments, "-o", "launched.out", **more)
    assert (result.returncode, result.stderr) == (0, "")
    return Path("launched.out").read_bytes()


def plain(*arguments, **more):
    output(*CLANG, *arguments, "-o", "plain.out", **more)
    return Path("plain.out").read_bytes()


def applied(passes, source, *flags):
    output("passgym", "apply", source, f"--passes={passes}", "-o", "applied.o", "--", *flags)
    return Path("applied.o").read_bytes()
