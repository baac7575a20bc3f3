"""`passgym project tune`."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from helpers import CLANG, ROOT, output, run, size, wait_until
from launching import launched, plain
from projects import LIBRARY, QUICK, column, sources, tune, write_database


def test_the_launcher_gives_the_sizes_that_were_reported():
    write_database(["tokenizer.c", "-O2", "-DNDEBUG"], ["shapes.cpp", "-O2"], ["inventory.c"])
    report = tune(*QUICK)
    assert report["cost"] < report["baseline"]
    assert (report["checked"], report["notes"]) == (False, [])
    for file, flags in [("tokenizer.c", ["-DNDEBUG"]), ("shapes.cpp", []), ("inventory.c", [])]:
        launched("", "-O2", *flags, "-c", file)
        plain("-Oz", *flags, "-c", file)
        assert size("launched.out") == column(report, "cost")[file]
        assert size("plain.out") == column(report, "baseline")[file]
    assert "tokenizer.c" in Path("passgym-report.html").read_text()


def test_a_make_build_is_captured_and_a_rerun_tunes_only_what_changed(library):
    output("make")
    before = sources()
    first = tune(*QUICK, "--check", "make check")
    assert (sorted(column(first, "cost")), first["searched"]) == (LIBRARY, 5)
    assert first["checked"]
    assert size("matches.o") == column(first, "cost")["matches.c"]
    assert sources() == before
    config = Path("passgym.toml").read_text()

    Path("matches.c").touch()
    assert tune(*QUICK, "--jobs", "1")["searched"] == 0
    assert Path("passgym.toml").read_text() == config
    Path("varint.c").write_text(Path("varint.c").read_text() + "int more(void) { return 1; }\n")
    assert tune(*QUICK)["searched"] == 1
    assert tune("--budget=1")["searched"] == 5

    shutil.copytree(".", "../copy")
    assert sorted(column(tune("--budget=1", "../copy"), "cost")) == LIBRARY
    assert Path("matches.o").exists()


def test_the_users_own_entries_and_comments_are_kept():
    write_database(["tokenizer.c", "-O2"], ["inventory.c", "-O2"])
    mine = "# Above '# BEGIN passgym project tune'.\n"
    mine += "[[file]]\npattern = 'inventory.c'\npasses = 'baseline'\n"
    Path("passgym.toml").write_text(mine)
    tune(*QUICK)
    Path("passgym.toml").write_text(Path("passgym.toml").read_text() + "# Mine too.\n")
    report = tune("--budget", "3")
    text = Path("passgym.toml").read_text()
    assert text.startswith(mine)
    assert text.endswith("# Mine too.\n")
    assert text.count("\n# BEGIN") == 1
    assert launched("", "-O2", "-c", "inventory.c") == plain("-O2", "-c", "inventory.c")
    assert list(column(report, "cost")) == ["tokenizer.c"]


def test_odd_names_stay_text():
    name = "<b>a [1]* '\"é.c"
    shutil.copy("tokenizer.c", name)
    left_out = [["gone.c"], ["inventory.c", "-O0"], ["shapes.cpp", "-flto"], ["tokenizer.c", "-g3"]]
    write_database([name, "-O2"], *left_out)
    report = tune(*QUICK)
    assert list(column(report, "status").items()) == [(name, "tuned")]
    assert len(report["notes"]) == len(left_out)
    assert "<b>" not in Path("passgym-report.html").read_text()
    launched("", "-c", name)
    assert size("launched.out") == report["cost"]


def test_a_file_that_is_compiled_twice_has_one_pipeline_for_both():
    write_database(["tokenizer.c", "-O2"], ["tokenizer.c", "-O2", "-fPIC", "-DNDEBUG"])
    rows = tune(*QUICK)["members"]
    for row, flags in zip(rows, [[], ["-fPIC", "-DNDEBUG"]], strict=True):
        launched("", "-O2", *flags, "-c", "tokenizer.c")
        assert size("launched.out") == row["cost"]


def test_a_cmake_build_with_a_precompiled_header():
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(it C)\nadd_library(it tokenizer.c)\n"
        "target_precompile_headers(it PRIVATE <string.h>)\n"
    )
    settings = ["C_COMPILER=passgym-cc", "BUILD_TYPE=Release", "EXPORT_COMPILE_COMMANDS=ON"]
    output("cmake", "-GNinja", "-Bbuild", *[f"-DCMAKE_{setting}" for setting in settings])
    report = tune("build", "--build=ninja -C build", *QUICK)
    assert column(report, "status") == {"tokenizer.c": "tuned"}
    assert size("build/CMakeFiles/it.dir/tokenizer.c.o") == report["cost"]


def plant_miscompile(victim, callee):
    """A clang that ends each pipeline for one file by taking it that `callee` never returns."""
    Path("../clang").write_text(f"""#!/bin/sh
case "$*" in
  -cc1*) exec clang "$@" ;;
  *{victim}*-passgym-passes=*) set -- "$@" -mllvm -force-attribute={callee}:noreturn \\
    -Xclang -mllvm -Xclang '-passgym-passes=,forceattrs,function(simplifycfg)' ;;
esac
exec {" ".join(CLANG)} "$@"
""")
    Path("../clang").chmod(0o755)
    return os.environ | {"PASSGYM_CLANG": os.path.abspath("../clang")}


def test_a_planted_miscompile_is_isolated_to_its_file(library):
    env = plant_miscompile("matches.c", "get_varint")
    unchecked = tune(*QUICK, env=env)
    assert column(unchecked, "status")["matches.c"] == "tuned"
    assert run("./pack-test").returncode != 0

    report = tune(*QUICK, "--check", "./pack-test", env=env)
    assert column(report, "status") == column(unchecked, "status") | {"matches.c": "reverted"}
    assert list(column(report, "status").values()).count("tuned") >= 2
    assert "the check" in column(report, "reason")["matches.c"]
    assert column(report, "cost")["matches.c"] == column(report, "baseline")["matches.c"]
    assert column(tune(*QUICK, env=env), "status")["matches.c"] == "reverted"
    output("make", "clean")
    output("make", "CC=passgym-cc", "check", env=env)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_the_configuration_and_its_finished_files(how):
    files = [shutil.copy("tokenizer.c", f"copy{i}.c") for i in range(4)]
    write_database(*[[file, f"-Dtokenize=tokenize{i}"] for i, file in enumerate(files)])
    tune("--budget", "1")
    before = Path("passgym.toml").read_bytes()

    def answers():
        with closing(sqlite3.connect(".passgym/store.db")) as store:
            return store.execute("SELECT count(*) FROM answers").fetchone()[0]

    known = answers()
    arguments = ["--budget", "20", "--jobs", "1"]
    with subprocess.Popen(["passgym", "project", "tune", *arguments]) as process:
        wait_until(lambda: answers() > known)
        process.send_signal(how)
    assert process.returncode != 0
    assert Path("passgym.toml").read_bytes() == before
    assert 1 <= tune(*arguments)["reused"] < len(files)


def test_one_setting_for_all_shows_each_loss_and_tries_flags():
    write_database(["tokenizer.c", "-O2"], ["inventory.c", "-O2"])
    useful, useless = "-fno-asynchronous-unwind-tables", "-fno-omit-frame-pointer"
    report = tune("--shared", "--budget", "15", "--try-flag", useful, f"--try-flag={useless}")
    assert report["shared"]["flags"] == [useful]
    assert report["shared"]["effects"][0]["name"] == useful
    for row in report["members"]:
        assert row["loss"] == pytest.approx(row["cost"] / row["own_best"] - 1)
        launched("", "-O2", "-c", row["member"])
        assert size("launched.out") == row["cost"]
    assert launched("", "-Oz", "-c", "shapes.cpp") != plain("-Oz", "-c", "shapes.cpp")


def test_a_dataset_of_kernels_shares_a_setting_for_speed():
    report = tune(
        "kernels-v0/train/exo", "--programs=2", "--shared", "--objective=runtime", "--budget=3"
    )
    assert len(column(report, "cost")) == 2
    assert all(row["cost"] > 0 and row["own_best"] > 0 for row in report["members"])


def test_new_files_do_not_get_a_setting_that_gains_only_when_specialised():
    for name in ["gemm.c", "gemm.toml"]:
        text = (ROOT / "examples" / name).read_text()
        Path(name).write_text(text.replace("-march=native", "-march=x86-64-v3"))
    report = tune("gemm.toml", "--shared", "--objective=cycles", "--budget=3")
    losses = {effect["name"]: effect["loss"] for effect in report["shared"]["effects"]}
    assert len(losses) > 1
    assert report["cost"] * (1 + losses["specialize"]) == pytest.approx(report["baseline"])
    entries = tomllib.loads(Path("passgym.toml").read_text())["tuned"]
    assert [entry["pattern"] for entry in entries] == ["./gemm.c"]
    assert any("not written for other files" in note for note in report["notes"])


def test_kernels_of_one_source_are_tuned_one_by_one():
    Path("both.c").write_text(Path("tokenizer.c").read_text())
    for name in ["first", "second"]:
        Path(f"{name}.toml").write_text("sources = ['both.c']\n")
    report = tune("first.toml", "second.toml", *QUICK)
    assert list(column(report, "cost")) == ["first.toml", "second.toml"]
    assert any("only --shared" in note for note in report["notes"])


def test_a_profile_finds_the_busy_files(library):
    Path("bench.c").write_text(Path("bench.c").read_text().replace("round < 16", "round < 1"))
    report = tune("--objective=runtime", "--bench=./pack-bench", "--budget=0", "--profile")
    activity = column(report, "activity")
    assert max(activity, key=activity.get) == "checksum.c"
    assert (activity["test.c"], sum(activity.values())) == (0, pytest.approx(1))
    assert run("./pack-bench").stderr == ""


def test_a_benchmark_keeps_a_sure_gain_but_not_one_that_changes_its_output():
    Path("wait.c").write_text("""#include <stdio.h>
#include <unistd.h>
int main(void) {
#ifdef WRONG
  return puts("41") < 0;
#elif !defined FAST
  usleep(100000);
#endif
  puts("42");
}
""")
    commands = ["--build=$CC wait.c -o wait", "--bench=./wait", "--objective=runtime"]
    report = tune(*commands, "--try-flag=-DWRONG", "--try-flag=-DFAST", "--budget=3", "--shared")
    assert report["shared"]["flags"] == ["-DFAST"]
    assert b"usleep" not in launched("", "wait.c")


def test_a_profiles_argument_values_reach_a_later_build():
    Path("sum.c").write_text("""#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((noinline)) long sum(int n) {
  if (!__builtin_constant_p(n)) usleep(100000), fputs("general", stderr);
  volatile long total = 0;
  for (int i = 0; i < n; i++) total += i;
  return total;
}
int main(int argc, char** argv) { printf("%ld", sum(atoi(argv[1]))); }
""")
    commands = ["--build=$CC sum.c -o sum", "--bench=./sum 1000", "--objective=runtime"]
    tune(*commands, "--profile", "--budget=4")
    launched("", "-O3", "sum.c")
    seen, other = run("./launched.out", "1000"), run("./launched.out", "10")
    assert (seen.stdout, seen.stderr, other.stdout, other.stderr) == ("499500", "", "45", "general")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--check", "false"], "with the baseline, the check fails"),
        (["--build", "false"], "the build fails"),
        (["--build", "make CC=gcc"], "compiled nothing through passgym-cc"),
        (["--objective", "runtime"], "--bench"),
        (["--objective", "runtime", "--bench", "false"], "the benchmark fails"),
        (["--profile"], "--profile needs --bench"),
        (["--shared", "--try-flag=-fno-such-flag"], "-fno-such-flag"),
        (["--objective=runtime", "--bench=true", "--try-flag=-fno-such-flag"], "-fno-such-flag"),
        (["-o", "test.c"], "not a .toml file"),
        (["missing.json"], "missing.json"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(library, arguments, message):
    Path("passgym.toml").write_text("# Mine.\n")
    before = sources()
    result = run("passgym", "project", "tune", "--budget=1", *arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert Path("passgym.toml").read_text() == "# Mine.\n"
    assert sources() == before
