"""Cargo projects, through `passgym project tune` and `passgym cargo`."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import IS_CONDA, ROOT, output, run, size
from projects import entries, refusal, script, tune

pytestmark = pytest.mark.skipif(not IS_CONDA, reason="Debian's rustc has an older LLVM")

PROGRAM = "target/release/words"


@pytest.fixture(autouse=True)
def crate(here, monkeypatch):
    shutil.copytree(ROOT / "examples/cargo-program", "crate")
    monkeypatch.chdir("crate")


def test_a_crate_is_tuned_and_any_checkout_builds_with_the_result():
    output("cargo", "build", "--release")
    stock = size(PROGRAM)
    found = tune("--budget=1", "--check", f"{PROGRAM} b a b | grep -x '2 b'")
    assert found["checked"]
    assert found["notes"] == ["to keep the saving, build with passgym cargo"]
    assert size(PROGRAM) == found["cost"] < stock
    assert list(entries()) == ["**/release/deps/words-*"]

    shutil.copytree(".", "../other", ignore=shutil.ignore_patterns("target"))
    os.chdir("../other")
    assert run("passgym", "project", "status").returncode == 0
    assert "warning" not in run("passgym", "cargo", "build", "--release").stderr
    assert size(PROGRAM) == found["cost"]
    assert "Compiling" not in run("passgym", "cargo", "build", "--release").stderr
    Path("passgym.toml").write_text("")
    assert output("passgym", "cargo", "run", "--release", "--", "--x") == "1 --x\n"
    assert size(PROGRAM) > found["cost"]


def test_tests_get_no_plan_and_cargo_s_target_folder_is_kept(monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(Path("elsewhere").absolute()))
    entry = "[[file]]\npattern = '**/words-*'\nlink = true\npasses = 'no-such-pass'\n"
    Path("passgym.toml").write_text("format_version = 2\n" + entry)
    tested = run("passgym", "cargo", "test", "--release")
    assert tested.returncode == 0
    assert "no-such-pass" not in tested.stderr
    assert "no-such-pass" in run("passgym", "cargo", "build", "--release").stderr
    assert Path("elsewhere/passgym").is_dir()
    assert not Path("target").exists()


def test_a_rustc_with_another_llvm_is_refused():
    older = script("rustc", f'{shutil.which("rustc")} "$@" | sed "s/version: 22/version: 21/"')
    assert "needs one with LLVM 22" in refusal(env=os.environ | {"RUSTC": older})
    assert not Path("passgym.toml").exists()
