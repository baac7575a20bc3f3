"""Runs the commands and examples of the README and the docs."""

import re

import pytest
from helpers import ROOT, output
from pages import follow

import passgym

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


# tests/cli/test_train.py follows training.md, and checks what was learnt.
@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.name != "training.md"], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    follow(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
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
