"""Runs the code blocks of a page of the docs."""

import re
import shutil
import sys

from helpers import FAULTY_PLUGIN, ROOT, output, run


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def follow(page, folder):
    """In a folder that looks like the checkout, once `./run` has done its work there."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copy(FAULTY_PLUGIN, folder / "my-passes.so")
    (folder / "run").write_text('#!/bin/sh\nexec "$@"\n')
    (folder / "run").chmod(0o755)
    # `console` blocks are left out: they set up, test, lint or benchmark for minutes.
    shell = run("bash", "-euo", "pipefail", "-c", "\n".join(blocks(page, "sh")), cwd=folder)
    assert shell.returncode == 0, shell.stderr
    assert "built as without passgym" not in shell.stderr
    printed = [line.split() for line in shell.stdout.splitlines()]
    for line in "".join(blocks(page, "output")).splitlines():
        assert line.split() in printed
    output(sys.executable, "-c", "\n".join(blocks(page, "python")), cwd=folder)
    return shell
