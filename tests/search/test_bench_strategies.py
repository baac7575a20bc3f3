import contextlib
import csv
import html.parser
import json
import math
import shutil
import signal
import sqlite3
import statistics
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import DATA, children, is_alive, output, report, run, wait_until

import passgym

BENCH = ["passgym", "bench", "strategies"]
SMALL = ["--strategies=random", "--budget=3", "--seeds=1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "clamp.c", "a.c")


def sql(query, path="strategies.db"):
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as database, database:
        return database.execute(query).fetchall()


def bench(*arguments):
    result = run(*BENCH, "--json", *arguments)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout), result.stderr


def exported():
    return json.loads(Path("out.json").read_text())


def test_each_run_is_what_tune_finds_and_a_broken_program_stops_nothing(finished):
    runs = exported()["runs"]
    assert len(runs) == 3 * len(passgym.STRATEGIES)
    assert {r["strategy"] for r in runs} == set(passgym.STRATEGIES)
    for r in runs:
        assert ("expected expression" in r["error"]) == (r["program"] == "broken.c")
        assert r["checked"] == r["program"].startswith("dataset:")
        if not r["error"]:
            assert 0 < r["evaluations"] <= 8
            assert (r["curve"][0][2], r["curve"][-1][2]) == (r["baseline"], r["cost"])
    assert "failed on broken.c" in Path("stderr").read_text()
    last = runs[-1]
    alone = report("tune", last["program"], f"--strategy={last['strategy']}", "--budget=8")
    for key in ["baseline", "cost", "passes", "opt_args", "codegen_args", "evaluations"]:
        assert last[key] == alone[key]
    assert exported()["settings"]["llvm"] == alone["llvm"]


def test_the_exports_agree_and_come_again_from_the_store_alone(finished):
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    for row, r in zip(rows, exported()["runs"], strict=True):
        assert row["program"] == r["program"].replace("=a", "'=a")  # No formula.
        assert (row["passes"], row["error"], row["cpu"]) == (r["passes"], r["error"], r["cpu"])
        assert (row["format_version"], row["budget"]) == ("1", "8")
    for source in Path().glob("*.c"):
        source.unlink()
    names = ["again.html", "again.svg", "again.CSV", "again.json"]
    shown = output(*BENCH, *[f"-o{name}" for name in names])
    assert shown.split("wrote")[0] == Path("stdout").read_text().split("wrote")[0]
    for name in names:
        assert Path(name).read_bytes() == Path(name.lower()).with_stem("out").read_bytes()


def test_the_page_stands_alone_and_keeps_names_as_text(finished):
    tags, links, texts = set(), [], []

    class Reader(html.parser.HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend(value for name, value in attributes if name in ("href", "src"))

        def handle_data(self, data):
            texts.append(data)

    Reader().feed(Path("out.html").read_text())
    assert texts.count('=a<b & "c",.c') == 2
    assert any("return <b>;" in text for text in texts)
    assert {"svg", "table"} <= tags
    assert links == ["#program-0", "#program-1"]
    plot = ElementTree.parse("out.svg")
    assert len(plot.findall(".//{*}polyline")) == len(passgym.STRATEGIES)
    for standing in exported()["standings"]:
        saving = f"{100 * (1 - standing['ratio']):.2f}%"
        assert f"{standing['strategy']} {saving}" in "".join(plot.getroot().itertext())
        assert saving in Path("stdout").read_text()


def test_statistics_pair_the_strategies_on_the_programs_that_all_have():
    bench("a.c", *SMALL)
    # Many programs with known costs. "worse" is always 1% behind, and alone has an easy program.
    ratios = [0.5 + i / 100 for i in range(50)]
    rows = [(i, "random", 1000 * ratio) for i, ratio in enumerate(ratios)]
    rows += [(i, "worse", 1.01 * cost) for i, _, cost in rows] + [(50, "worse", 1)]
    sql("INSERT INTO revisions VALUES (1, 'strategy', 'worse', '')")
    values = ", ".join(f"('p{i}', '{name}', {cost})" for i, name, cost in rows)
    sql(f"""INSERT INTO runs SELECT settings, column1, column2, seed, 1000, column3, saving,
        evaluations, seconds, checked, error, cpu, source, revision, notes, actions, curve, passes,
        opt_args, codegen_args FROM runs, (VALUES {values})""")
    sql("REPLACE INTO revisions SELECT 1, 'program', program, source FROM runs")
    best, worse = bench()[0]["standings"]
    assert best["ratio"] == pytest.approx(statistics.geometric_mean(ratios))
    margin = 1.96 * statistics.pstdev(map(math.log, ratios)) / math.sqrt(len(ratios))
    assert math.log(best["ratio_high"] / best["ratio"]) == pytest.approx(margin, rel=0.08)
    assert math.log(best["ratio"] / best["ratio_low"]) == pytest.approx(margin, rel=0.08)
    assert [worse[f"over_best{end}"] for end in ["", "_low", "_high"]] == pytest.approx([1.01] * 3)
    assert "Left out: 2 runs" in output(*BENCH)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_it_resumes_with_only_what_is_missing(how):
    arguments = ["a.c", "--strategies=random", "--budget=20", "--jobs=2"]
    bench(*arguments, "--seeds=1")
    with subprocess.Popen([*BENCH, *arguments, "--seeds=1000"], stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(sql("SELECT seed FROM runs")) > 1)
        workers = wait_until(lambda: children(process.pid))
        process.send_signal(how)
        process.communicate()
    assert process.returncode == (1 if how == signal.SIGINT else -how)
    wait_until(lambda: not any(map(is_alive, workers)))
    before = sql("SELECT seed, seconds FROM runs")
    seeds = max(before)[0] + 2
    results, notes = bench(*arguments, f"--seeds={seeds}")
    assert f"{len(before)} of {seeds} runs came from strategies.db" in notes
    assert set(before) < {(r["seed"], r["seconds"]) for r in results["runs"]}
    assert min(r["evaluations"] for r in results["runs"]) >= 18  # None was cut short.


def test_other_settings_and_changed_sources_are_neither_reused_nor_lost():
    Path("a.c").write_text('#include "a.h"\nint f(int x) { return BODY; }\n')
    Path("a.h").write_text("#define BODY x\n")
    first, _ = bench("a.c", *SMALL)

    Path("a.h").write_text("#define BODY x / 7 + x % 13\n")
    changed, notes = bench("a.c", *SMALL)
    assert "a.c has changed" in notes
    assert changed["runs"][0]["baseline"] > first["runs"][0]["baseline"]
    assert bench()[0] == changed

    Path("a.h").write_text("#define BODY x\n")
    assert bench("a.c", "./a.c", *SMALL)[0] == first

    Path("actions.txt").write_text("sroa\n")
    for other, named in [
        ("--actions=actions.txt", "action_set"),
        ("--time=60", "time none, not 60"),
    ]:
        results, notes = bench("a.c", *SMALL, other)
        assert named in notes
        assert "came from" not in notes
        assert bench()[0] == results

    sql("UPDATE settings SET llvm = '21.1.0'")
    assert "llvm 21.1.0, not 22." in bench("a.c", *SMALL)[1]
    assert len(sql("SELECT * FROM runs")) == 5


def test_a_failed_run_is_tried_again():
    bench("a.c", *SMALL)
    sql("UPDATE runs SET error = 'timeout', cost = NULL")
    assert run(*BENCH).returncode == 1
    assert bench("a.c", *SMALL)[0]["runs"][0]["cost"] > 0


def test_two_processes_share_a_new_store():
    commands = [[*BENCH, "a.c", *SMALL[:2], "--seeds=3", f"--seed={seed}"] for seed in (0, 1)]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0, 0]
    assert [r["seed"] for r in bench()[0]["runs"]] == [0, 1, 2, 3]


def test_a_time_budget_for_a_speed_objective_on_a_dataset():
    options = ["--objective=cycles", "--time=0.2", "--seeds=1", "--limit=2", "--strategy=KNOBS"]
    shown = output(*BENCH, "kernels-v0/hashing", *options)
    assert "cycles: 2 programs, 1 seed, 0.2 s a run" in shown
    assert "speed-up" in shown
    assert "seconds of search" in Path("strategies.html").read_text()
    assert "every claim holds" in output("passgym", "bench", "validate", "strategies.db")


def test_a_file_that_is_not_ours_or_newer_is_refused_untouched():
    bench("a.c", *SMALL, "--store=newer.db")
    sql("PRAGMA user_version = 2", "newer.db")
    sql("CREATE TABLE runs (x)", "other.db")
    Path("byte.db").write_text("x")
    for name, cause in [
        ("newer.db", "format version 2"),
        ("other.db", "not a store"),
        ("byte.db", "not a store"),
        ("a.c", "not a database"),
    ]:
        before = Path(name).read_bytes()
        result = run(*BENCH, "a.c", *SMALL, "--store", name)
        assert (result.returncode, Path(name).read_bytes()) == (2, before)
        assert name in result.stderr
        assert cause in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no such store"),
        (["--budget=5"], "requires PROGRAM"),
        (["missing.c"], "missing.c"),
        (["a.c", "--strategies=random,best"], "unknown strategy 'best'"),
        (["a.c", "--strategies=random,Random"], "two strategies"),
        (["a.c", "--actions=none.txt"], "none.txt"),
        (["a.c", "--budget=0"], "budget"),
        (["a.c", "--time=inf"], "time"),
        (["a.c", "--jobs=0"], "jobs"),
        (["a.c", "--seeds=0"], "seed"),
        (["a.c", "--seeds=2000000"], "at most"),
        (["a.c", "-o", "out.pdf"], ".html, .svg, .csv, .json"),
        (["a.c", "-o", "nowhere/out.csv"], "nowhere"),
        (["a.c", "--store=out.csv", "-o", "./out.csv"], "replace the store"),
    ],
)
def test_wrong_usage_is_refused_before_anything_is_written(arguments, cause):
    result = run(*BENCH, *arguments)
    assert result.returncode == 2
    assert cause in result.stderr
    assert [path.name for path in Path().iterdir()] == ["a.c"]
