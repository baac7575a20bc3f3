"""However a run of `project tune` ends, no trial stands in the user's build."""

import fcntl
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import ROOT, is_alive, output, run, size, wait_until
from launching import launched
from projects import (
    LIBRARY,
    column,
    entries,
    needs_a_copy,
    refusal,
    script,
    snapshot,
    tune,
    write_database,
)

TUNE = ["passgym", "project", "tune"]


def wait_for_the_cleaning():
    folder = os.open(".", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    os.close(folder)


def assert_the_next_build_is_true(files):
    output("make", "CC=passgym-cc")
    for file in files:
        assert Path(file).with_suffix(".o").read_bytes() == launched("", "-O2", "-c", file), file


def check_that(on_later_calls):
    """A check that passes on the baseline. It counts its calls in ../calls."""
    return f"echo >> ../calls; n=$(wc -l < ../calls); test $n = 1 || {{ {on_later_calls}; }}"


@pytest.mark.parametrize("where", [[], ["--in-place"]])
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL, signal.SIGINT])
def test_a_signal_during_the_check_ends_it_and_leaves_no_trial(library, how, where):
    output("make", "CC=passgym-cc")
    check = check_that("setsid sleep 600 & echo $! > ../p; mv ../p ../pid; wait")
    with subprocess.Popen([*TUNE, "--budget=1", "--check", check, *where]) as tuner:
        wait_until(Path("../pid").exists)
        tuner.send_signal(how)
    wait_for_the_cleaning()
    assert not is_alive(int(Path("../pid").read_text()))
    assert_the_next_build_is_true(LIBRARY)


@needs_a_copy
@pytest.mark.parametrize(
    ("later", "message"),
    [("false", "which passed at first"), ("echo No space left on device; false", "No space")],
)
def test_a_run_that_fails_leaves_the_tree_as_it_was_and_blames_no_file(library, later, message):
    output("make")
    before = snapshot()
    assert message in refusal("--check", check_that(later))
    assert snapshot() == before
    assert "reverted" not in column(tune("--budget=1"), "status").values()


def test_a_check_that_fails_once_is_tried_again(library):
    report = tune("--budget=1", "--check", check_that("test $n != 2"))
    assert "reverted" not in column(report, "status").values()


def test_a_result_that_fails_in_the_tree_itself_is_taken_back(library):
    Path("passgym.toml").write_text("# Mine.\n")
    assert "left as it was" in refusal("--check", "! grep -q tuned passgym.toml")
    assert Path("passgym.toml").read_text() == "# Mine.\n"
    assert_the_next_build_is_true(LIBRARY)


def test_a_file_that_passes_a_later_check_is_no_longer_blamed(library):
    is_plain = "test $(llvm-size matches.o | awk 'END {print $4}') = $(cat ../plain)"
    launched("", "-Oz", "-c", "matches.c")
    Path("../plain").write_text(str(size("launched.out")))
    checks = [[f"--check={is_plain}"], [], ["--check=true"], []]
    found = [column(tune("--budget=2", *check), "status")["matches.c"] for check in checks]
    assert found == ["reverted", "reverted", "tuned", "tuned"]


def test_tuning_a_copy_leaves_the_original_alone(library, monkeypatch):
    output("make")
    write_database(*[[file, "-O2"] for file in LIBRARY])
    shutil.copytree(".", "../copy")
    before = snapshot("../library")
    monkeypatch.chdir("../copy")
    run(*TUNE, "--budget=1", "--build=make")
    assert snapshot("../library") == before


def test_objects_outside_the_tree_are_not_removed_and_no_trial_stays_there(library):
    Path("../objects").mkdir()
    Path("Makefile").write_text("../objects/matches.o: matches.c\n\t$(CC) -O2 -c $< -o $@\n")
    output("make", "CC=passgym-cc")
    refusal("--check", check_that("test -e ../objects/matches.o || touch ../removed; false"))
    output("make", "CC=passgym-cc")
    assert Path("../objects/matches.o").read_bytes() == launched("", "-O2", "-c", "matches.c")
    assert not Path("../removed").exists()
    assert tune("--budget=2")["cost"] == size("../objects/matches.o")


def test_a_library_outside_the_tree_gets_no_trial_and_nothing_there_is_cleaned(library):
    rule = "../out.a: matches.o\n\tar rc $@ $^\nclean:\n\trm -f ../*.a\n"
    Path("Makefile").write_text(f"CFLAGS = -O2\n{rule}")
    for name in ["stray.o", "../other.a"]:
        Path(name).touch()
    output("make", "CC=passgym-cc")
    before = size("../out.a")
    refusal("--check=false")
    output("make", "CC=passgym-cc")
    assert size("../out.a") == before
    assert Path("../other.a").exists()


def test_sources_outside_the_build_are_tuned_and_not_touched(library, monkeypatch):
    Path("../out").mkdir()
    monkeypatch.chdir("../out")
    Path("Makefile").write_text("VPATH = ../library\nCFLAGS = -O2\nall: matches.o\n")
    output("make")
    before = Path("../library/matches.c").stat().st_mtime_ns
    assert tune("--budget=2")["cost"] == size("matches.o")
    assert Path("../library/matches.c").stat().st_mtime_ns == before


def test_a_generated_source_that_is_due_is_made(library):
    Path("Makefile").write_text("CFLAGS = -O2\nall: g.o\ng.c: g.in\n\tcp $< $@\n")
    Path("g.in").write_text("int old(void) { return 1; }")
    output("make")
    shutil.copy("matches.c", "g.in")
    tune("--budget=1", "--in-place")
    assert Path("g.c").read_text() == Path("matches.c").read_text()


@needs_a_copy
def test_the_repository_is_shared_and_outlives_a_cleaning_that_fails(library):
    output("git", "init", "-q")
    before = snapshot(".git")
    Path("../bin").mkdir()
    script("../bin/rm", "exit 1")
    env = os.environ | {"PATH": f"{Path('../bin').resolve()}:{os.environ['PATH']}"}
    refusal("--check=test -e .git/HEAD && touch ../seen; false", env=env)
    tune("--budget=1", env=env)
    assert Path("../seen").exists()
    assert snapshot(".git") == before


def test_a_build_whose_objects_are_no_targets_is_tuned(library):
    Path("Makefile").write_text("all.a: matches.c\n\t$(CC) -O2 -c $^ && ar rc $@ matches.o\n")
    output("make")
    report = tune("--budget=2")
    assert report["baseline"] > report["cost"] == size("all.a")


@needs_a_copy
def test_a_configuration_that_the_build_will_not_read_leaves_the_build_alone(library):
    output("make", "CC=passgym-cc")
    before = snapshot()
    report = tune("--budget=2", "-o", "../other.toml")
    assert report["cost"] < report["baseline"]
    assert snapshot() == before


def test_a_second_run_on_one_build_is_refused(library):
    check = "touch ../started; until test -e ../go; do sleep 0.05; done"
    with subprocess.Popen([*TUNE, "--budget=1", "--check", check]) as first:
        wait_until(Path("../started").exists)
        try:
            assert "another passgym project tune" in refusal("-o", "../other.toml")
            assert "another passgym project tune" in refusal(".", "--build=true", cwd="..")
        finally:
            Path("../go").touch()
    assert first.returncode == 0


def test_a_command_ends_with_its_shell_has_no_terminal_and_keeps_a_tail(library):
    daemon = "setsid sleep 600 & echo $! >> ../daemons"
    check = f"{daemon}; head -c 50000000 /dev/zero | tr '\\0' x; echo the end; read -r x </dev/tty"
    message = refusal(f"--build=make && {{ {daemon}; }}", "--check", check)
    assert "xthe end" in message
    assert len(message) < 5000
    assert not any(is_alive(int(pid)) for pid in Path("../daemons").read_text().split())


def test_no_compile_waits_for_a_benchmark(library):
    # Each side can end only once the other has compiled.
    bench = script(
        "../bench",
        "touch ../timing; passgym-cc -c varint.c -o /dev/null\n"
        "until test -e ../compiled; do sleep 0.05; done",
    )
    arguments = ["--objective=runtime", "--budget=0", "--bench", f"'{bench}'"]
    with subprocess.Popen([*TUNE, *arguments]) as tuner:
        wait_until(Path("../timing").exists)
        try:
            launched(
                "--config none --passes baseline,gvn", "-c", ROOT / "examples/gemm.c", timeout=50
            )
        finally:
            Path("../compiled").touch()
    assert tuner.returncode == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_at_any_moment_loses_no_entry_and_the_next_build_is_true(library, seed):
    files = ["matches.c", "checksum.c"]
    Path("Makefile").write_text("CFLAGS = -O2\nall: matches.o checksum.o\n")
    names = ["./elsewhere.c", *(f"./{file}" for file in files)]
    first = "".join(f"[[tuned]]\npattern = '{name}'\npasses = 'sroa'\n" for name in names)
    first = f"# BEGIN passgym project tune\n{first}# END passgym project tune\n"
    command = [*TUNE, "--budget=1", "--check=true", *(["--in-place"] if seed == 0 else [])]
    output(*command)
    start = time.monotonic()
    output(*command)
    duration = time.monotonic() - start
    rng = random.Random(seed)
    for _ in range(25):
        if Path("passgym.toml").read_text() != first:
            Path("passgym.toml").write_text(first)
            output("make", "-B", "CC=passgym-cc")
        if rng.random() < 0.2:
            shutil.rmtree(".passgym")
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as tuner:
            time.sleep(rng.uniform(0, 1.2 * duration))
            tuner.kill()
        assert tuner.returncode in (0, -signal.SIGKILL)
        wait_for_the_cleaning()
        assert list(entries()) == names
        assert_the_next_build_is_true(files)
    output(*command)
