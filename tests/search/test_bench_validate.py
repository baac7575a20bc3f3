import contextlib
import csv
import json
import sqlite3
from pathlib import Path

import pytest
from helpers import DATA, output, run

BENCH = ["passgym", "bench", "strategies"]
SMALL = ["--strategies=random", "--seeds=1"]


def validate(*arguments):
    return run("passgym", "bench", "validate", "--jobs=2", *arguments)


@contextlib.contextmanager
def editing(path):
    results = json.loads(Path(path).read_text())
    yield results
    Path(path).write_text(json.dumps(results, indent=1))


def false_claims(result):
    assert result.returncode == 1, result.stderr
    return [line[7:] for line in result.stdout.splitlines() if line.startswith("FALSE  ")]


@pytest.fixture
def few(finished):
    """One run on each program, since every result costs a replay."""
    with contextlib.closing(sqlite3.connect("strategies.db")) as database, database:
        database.execute("DELETE FROM runs WHERE strategy != 'random'")
    output(*BENCH, "-oout.csv", "-oout.json")


def test_the_results_of_every_strategy_hold(finished):
    result = validate("strategies.db")
    assert result.returncode == 0, result.stdout + result.stderr
    count = sum(not r["error"] for r in json.loads(Path("out.json").read_text())["runs"])
    assert (
        result.stdout
        == f"{count} results replayed, {count // 2} also run and compared: every claim holds\n"
    )


def test_deleting_a_programs_exports_is_no_claim(few):
    with editing("out.json") as results:
        for each in results["runs"]:
            each["passes"] += ",internalize,globaldce"
    assert any("it breaks the contract" in claim for claim in false_claims(validate("out.json")))


def test_exports_hold_as_they_are_and_as_other_programs_save_them(few):
    with open("out.csv", newline="") as file:
        rows = [[{"true": "TRUE"}.get(c, c) for c in reversed(row)] for row in csv.reader(file)]
    with open("Saved Again.CSV", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([*rows, [], [""] * len(rows[0])])
    Path("saved.json").write_text(Path("out.json").read_text(), "utf-8-sig", newline="\r\n")
    Path("spaced.csv").write_text(Path("out.csv").read_text().replace(",,", ", ,"))
    for name in ["out.csv", "Saved Again.CSV", "saved.json", "spaced.csv"]:
        assert (
            validate(name).stdout
            == "2 results replayed, 1 also run and compared: every claim holds\n"
        )


def test_each_false_claim_is_named(finished):
    changes = [
        (lambda r: {"cost": r["cost"] - 1}, "the cost is"),
        (lambda r: {"baseline": r["baseline"] + 1}, "the baseline is"),
        (lambda r: {"evaluations": 9}, "9 evaluations are over the budget of 8"),
        (lambda r: {"saving": 0.9}, "make a saving of"),
        (lambda r: {"passes": "no-op-module"}, "the cost is"),
        (lambda r: {"passes": "$(touch ran)"}, "the replay fails"),
        (lambda r: {"opt_args": ["; touch ran"]}, "opt_args"),
        (lambda r: {"codegen_args": ["-O3"]}, "codegen_args"),
        (lambda r: {"checked": True}, "cannot have been checked"),
        (lambda r: {"curve": [[0, 0, 9], [99, 0, 1]]}, "the curve"),
        (lambda r: {"program": "gone.c"}, "the replay fails: gone.c"),
    ]
    with editing("out.json") as results:
        true = results["runs"][0]
        results["runs"] = [true | c(true) | {"seed": i} for i, (c, _) in enumerate(changes)]
        results["runs"].append(true | {"seed": 99, "command": "touch ran"})
    claims = false_claims(validate("out.json"))
    for seed, (_, expected) in enumerate(changes):
        assert any(f", seed {seed}: " in claim and expected in claim for claim in claims), expected
    assert not any("seed 99" in claim for claim in claims)
    assert not Path("ran").exists()


def test_a_tampered_store_csv_or_table_is_caught(few):
    with editing("out.json") as results:
        results["standings"][0]["ratio"] = 0.5
    [claim] = false_claims(validate("out.json"))
    assert claim.startswith("standings: the runs of random make its ratio")
    with contextlib.closing(sqlite3.connect("strategies.db")) as database, database:
        database.execute("UPDATE runs SET cost = baseline / 2, saving = 0.5 WHERE checked")
    output(*BENCH, "-oout.csv")
    for name in ["strategies.db", "out.csv"]:
        [claim] = false_claims(validate(name))
        assert claim.startswith("dataset://kernels-v0/branchy/3, random, seed 0: the cost is")


def test_a_pipeline_that_breaks_the_program_is_caught(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output(*BENCH, DATA / "faults/wrong-newgvn.toml", *SMALL, "--budget=1", "-oout.json")
    with editing("out.json") as results:
        results["runs"][0]["passes"] = "function(newgvn)"
    [claim] = false_claims(validate("out.json"))
    assert "wrong_output" in claim


def test_times_hold_within_noise_and_no_further(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kernel = "dataset://kernels-v0/hashing/0"
    output(*BENCH, kernel, *SMALL, "--budget=1", "--objective=runtime", "-oout.json")
    with editing("out.json") as results:
        true = results["runs"][0]
        results["runs"] = [
            true | {"seed": 1, "cost": true["cost"] / 100, "saving": 0.99},
            true | {"seed": 2, "cost": true["cost"] * 100, "baseline": true["baseline"] * 100},
        ]
    claims = "\n".join(false_claims(validate("out.json")))
    assert "seed 1: the speed-up is" in claims
    assert "seed 2: the baseline is" in claims
    assert "seed 2: the speed-up is" not in claims


@pytest.mark.parametrize(
    ("settings", "passes"),
    [
        ({"plugins": ["theirs.so"]}, ""),
        ({"flags": ["-DA", "-fplugin=theirs.so"]}, ""),
        ({"flags": ["-I", "@theirs"]}, ""),
        ({"flags": ["-Xclang", "-load", "-Xclang", "theirs.so"]}, ""),
        ({}, ",passgym-option<info-output-file=theirs>"),
    ],
)
def test_nothing_that_could_start_a_program_is_used_unasked(few, settings, passes):
    with editing("out.json") as results:
        results["settings"] |= settings
        results["runs"][0]["passes"] += passes
    result = validate("out.json")
    assert (result.returncode, result.stdout) == (2, "")
    assert ("known to be harmless" if passes else "--trust") in result.stderr


def test_trust_lets_any_flag_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output(*BENCH, DATA / "clamp.c", *SMALL, "--budget=2", "--", "-mllvm", "-disable-lsr")
    assert "the flag -mllvm" in validate("strategies.db").stderr
    assert validate("strategies.db", "--trust").returncode == 0


def test_a_file_that_cannot_be_read_gets_its_cause(few):
    table, text = Path("out.csv").read_text(), Path("out.json").read_text()
    for content, cause in [
        ("", "empty"),
        (table.splitlines()[0], "no result"),
        (table.replace(",", ";"), "commas"),
        (table.replace("\n1,", "\n2,"), "bad:2: has format version 2"),
        (table.replace(",cost,", ",price,"), "bad:2: 'cost' is missing"),
        (table.replace(",random,0,", ",random,x,"), "'seed' should be a whole number"),
        (table + table.splitlines()[-1], "seed 0 is there twice"),
        (table + '1,"', "never closed"),
        (text.replace('"format_version": 1', '"format_version": 2'), "format version 2"),
        (text[:-100], "not valid JSON"),
        ('{"format_version": 1}', "no 'settings'"),
    ]:
        Path("bad").write_text(content)
        result = validate("bad")
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr
