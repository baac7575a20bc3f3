"""Runs the commands and examples of the README and the docs."""

import re
import shutil
import sys

import pytest
from helpers import FAULTY_PLUGIN, ROOT, output, run

import passgym

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.fixture
def checkout(tmp_path):
    """A folder that looks like the checkout, where `./run` has already done its work."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(FAULTY_PLUGIN, tmp_path / "my-passes.so")
    (tmp_path / "run").write_text('#!/bin/sh\nexec "$@"\n')
    (tmp_path / "run").chmod(0o755)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, checkout):
    # `console` blocks are left out: they set up, test, lint or benchmark for minutes.
    shell = run("bash", "-euo", "pipefail", "-c", "\n".join(blocks(page, "sh")), cwd=checkout)
    assert shell.returncode == 0, shell.stderr
    assert "built as without passgym" not in shell.stderr
    printed = [line.split() for line in shell.stdout.splitlines()]
    for line in "".join(blocks(page, "output")).splitlines():
        assert line.split() in printed
    output(sys.executable, "-c", "\n".join(blocks(page, "python")), cwd=checkout)
    for link, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target)


def test_the_quick_start_beats_clang():
    shown = output("bash", ROOT / "examples/quick_start.sh")
    assert "% smaller" in shown
    assert "dataset://kernels-v0/" in shown


def test_the_docs_name_every_action_and_observation():
    env = passgym.PassEnv(objective="runtime")
    for page, names in [
        ("actions.md", env.action_names),
        ("observations.md", [*passgym.OBSERVATIONS, *env.labels("features")]),
        ("strategies.md", passgym.STRATEGIES),
    ]:
        text = (ROOT / "docs" / page).read_text()
        assert [name for name in names if f"`{name}`" not in text] == []
