"""Searching in parts, and resuming. The limits are lowered, so that a small program is large."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import output, report, run, size, wait_until
from large_programs import LINK, lower_the_limits

pytestmark = pytest.mark.usefixtures("in_a_new_directory")


@pytest.fixture(autouse=True)
def own_cache(in_a_new_directory, monkeypatch):
    monkeypatch.setenv("PASSGYM_CACHE", str(Path("cache").absolute()))


def journals():
    return [path for path in Path("cache/searches").rglob("*") if path.is_file()]


def test_parts_share_the_budget_and_only_a_few_candidates_compile_the_whole(monkeypatch):
    inputs = lower_the_limits(monkeypatch)
    words = [*inputs, "--budget=60", "-o", "ours"]
    found = report("tune", *words, "--trace=whole.jsonl", "--", *LINK)
    assert len(Path("whole.jsonl").read_text().splitlines()) <= 4
    assert 30 < found["evaluations"] <= 60
    assert found["cost"] == size("ours") < found["baseline"]
    assert len({site.split(":")[0] for site in found["plan"]["sites"]}) > 2
    report("tune", *inputs, "--budget=0", "-o", "stock", "--", *LINK)
    assert output("./ours") == output("./stock")
    assert report("tune", *words, "--jobs=2", "--", *LINK)["plan"] == found["plan"]
    assert journals() == []


def test_a_file_is_searched_in_parts_too_and_within_its_time(monkeypatch):
    lower_the_limits(monkeypatch)
    found = report("tune", "inventory.c", "--time=3", "--trace=whole.jsonl")
    assert len(Path("whole.jsonl").read_text().splitlines()) <= 4
    assert found["cost"] <= found["baseline"]


@pytest.mark.parametrize(("is_large", "lines"), [(False, 12), (True, 2)])
def test_after_a_kill_a_search_goes_on_to_the_same_result(is_large, lines, monkeypatch):
    inputs = lower_the_limits(monkeypatch)
    if not is_large:
        monkeypatch.delenv("PASSGYM_SEARCH")
    words = ["tune", *inputs, f"--budget={60 if is_large else 30}", "--", *LINK]
    with subprocess.Popen(["passgym", *words]) as search:
        wait_until(lambda: sum(path.read_text().count("\n") for path in journals()) >= lines)
        search.kill()
    with journals()[0].open("a") as file:
        file.write('\n0123 {"cut sho')
    resumed, whole = report(*words), report(*words)
    assert any("went on from" in note for note in resumed["notes"])
    assert whole["notes"] == []
    for key in "plan", "cost", "evaluations":
        assert resumed[key] == whole[key]


def test_ctrl_c_keeps_the_parts_that_are_done(monkeypatch):
    inputs = lower_the_limits(monkeypatch)
    words = ["passgym", "tune", *inputs, "--budget=300", "--json", "--trace=whole.jsonl"]
    with subprocess.Popen([*words, "--", *LINK], stdout=subprocess.PIPE) as search:
        wait_until(lambda: sum(p.read_text().count('"candidates"') for p in journals()) >= 2)
        search.send_signal(signal.SIGINT)
        found = json.load(search.stdout)
    whole = [json.loads(line)["cost"] for line in Path("whole.jsonl").read_text().splitlines()]
    assert found["interrupted"]
    assert found["cost"] < min(whole)


def test_a_cache_that_cannot_be_written_stops_no_search(monkeypatch):
    inputs = lower_the_limits(monkeypatch)
    shutil.copy("test.c", "cache")
    assert run("passgym", "tune", *inputs, "--budget=2", "--", *LINK).returncode == 0
