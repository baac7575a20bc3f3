"""A run of `project tune` loses nothing of passgym.toml, and reports what the build gets."""

import json
import os
import shlex
import shutil
import stat
from pathlib import Path

import pytest
from helpers import output, run, size
from launching import launched
from projects import LIBRARY, QUICK, column, entries, refusal, tune, write_database

TWO_FILES = [["tokenizer.c", "-O2"], ["inventory.c", "-O2"]]


def status(expected):
    result = run("passgym", "project", "status", "--json")
    assert result.returncode == (1 if expected else 0), result.stderr
    assert {
        row["pattern"]: row["state"] for row in json.loads(result.stdout)["findings"]
    } == expected


def test_the_entry_of_a_file_that_is_not_tuned_stays():
    write_database(*TWO_FILES)
    tune(*QUICK)
    before = Path("passgym.toml").read_text()
    write_database(TWO_FILES[0])
    tune(*QUICK)
    assert Path("passgym.toml").read_text() == before
    write_database(*TWO_FILES)
    Path("inventory.c").write_text("it does not compile")
    tune(*QUICK)
    assert Path("passgym.toml").read_text() == before


@pytest.mark.parametrize("more", [[], ["--shared"]])
def test_a_short_run_keeps_a_long_ones_result(more):
    write_database(*TWO_FILES)
    long = tune("--budget=20", *more)
    before = entries()
    shutil.rmtree(".passgym")
    short = ["--budget=1", "--policy=none", *more]
    assert tune(*short)["cost"] == long["cost"]
    assert entries() == before
    Path("passgym.toml").unlink()
    assert tune(*short)["cost"] > long["cost"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_a_person_typed_between_the_marks_stays(line_end):
    typed = [
        "# Ask before you change this.\n[[file]]\npattern = 'shapes.cpp'\npasses = 'baseline'\n",
        "[[tuned]]\npattern = './own.c'\npasses = 'sroa'\nmllvm = '-inline-threshold=0'\n",
    ]
    replaced = "[[tuned]]\npattern = ['./gone.c',\n  './tokenizer.c']\npasses = 'sroa'\n"
    replaced += "[[tuned]]\npattern = 'inv*.c'\npasses = 'sroa'\n"
    replaced += "[[tuned]]\npattern = './inventory.c'\npasses = 'dce'  # It's too slow.\n"
    text = f"# BEGIN passgym project tune\n{replaced}{''.join(typed)}# END passgym project tune\n"
    Path("passgym.toml").write_text(text, encoding="utf-8-sig", newline=line_end)
    write_database(*TWO_FILES, [shutil.copy("inventory.c", "own.c"), "-O2"])
    report = tune(*QUICK)
    for kept in [*typed, "# It's too slow.\n"]:
        assert kept.replace("\n", line_end).encode() in Path("passgym.toml").read_bytes()
    assert list(entries()) == ["./gone.c", "./tokenizer.c", "inv*.c", "./inventory.c", "./own.c"]
    assert report["cost"] < report["baseline"]


def test_an_edit_during_the_run_is_kept(library):
    path = shlex.quote(str(Path("passgym.toml").absolute()))
    outside = f"nsenter --target {os.getpid()} --mount" if os.geteuid() == 0 else ""
    edit = shlex.quote(f"test -e {path} || echo '# New.' > {path}")
    tune("--budget=1", "--check", f"{outside} sh -c {edit}", *([] if outside else ["--in-place"]))
    assert Path("passgym.toml").read_text().startswith("# New.\n# BEGIN")


def test_the_mode_stays_a_link_is_followed_and_a_read_only_file_is_refused():
    write_database(TWO_FILES[0])
    Path("passgym.toml").symlink_to("real.toml")
    tune("--budget=1")
    Path("real.toml").chmod(0o600)
    tune("--budget=2")
    assert Path("passgym.toml").is_symlink()
    assert stat.S_IMODE(Path("real.toml").stat().st_mode) == 0o600
    Path("real.toml").chmod(0o444)
    assert "read-only" in refusal()


def test_a_makefile_with_no_clean_has_every_file_tuned(library):
    Path("Makefile").write_text(Path("Makefile").read_text().replace("clean:", "tidy:"))
    output("make")
    Path("varint.c").touch()
    assert sorted(column(tune("--budget=1"), "cost")) == LIBRARY


@pytest.mark.parametrize("has_build", [True, False])
def test_the_report_has_what_the_users_own_settings_make_of_it(library, has_build):
    if not has_build:
        write_database(*[[file, "-O2"] for file in LIBRARY])
    Path("passgym.toml").write_text(
        "[[file]]\npattern = 'test.c'\nflags = '-fstack-protector-all'\n"
    )
    for options in ["", "--passes baseline"]:
        report = tune("--budget=2", env=os.environ | {"PASSGYM_OPTIONS": options})
        for file, cost in column(report, "cost").items():
            launched(options, "-O2", "-c", file)
            assert size("launched.out") == cost
    assert any("PASSGYM_OPTIONS" in note for note in report["notes"])


def test_a_name_that_is_not_utf8_gets_its_saving(library):
    name = os.fsdecode(b"caf\xe9")
    Path("matches.c").rename(f"{name}.c")
    Path("Makefile").write_bytes(Path("Makefile").read_bytes().replace(b"matches", b"caf\xe9"))
    report = tune("--budget=2", errors="replace")
    assert (
        size(os.link(f"{name}.o", "named.o") or "named.o") == column(report, "cost")["caf\ufffd.c"]
    )
    assert column(report, "cost")["caf\ufffd.c"] < column(report, "baseline")["caf\ufffd.c"]
    status({})


def test_status_tells_what_is_stale_or_matches_nothing(library, monkeypatch):
    assert run("passgym", "project", "status").returncode == 2
    tune("--budget=1")
    shutil.copytree(".", "../checkout", ignore=shutil.ignore_patterns(".passgym", "*.o"))
    monkeypatch.chdir("../checkout")
    Path("varint.c").write_text(Path("varint.c").read_text(), "utf-8-sig", newline="\r\n")
    status({})
    Path("varint.c").write_text("int other;")
    Path("src").mkdir()
    Path("matches.c").rename("src/matches.c")
    status({"./varint.c": "stale", "./matches.c": "unused"})
    Path("src/matches.c").rename("matches.c")
    Path("pack.h").unlink()
    status({"./varint.c": "stale"})
    Path("pack.h").write_text("")
    status({f"./{file}": "stale" for file in LIBRARY})
