import json
import os
import pty
import re
import signal
import subprocess

import pytest
from helpers import (
    CLANG,
    DATA,
    FAULTY_PLUGIN,
    ROOT,
    children,
    is_alive,
    needs,
    output,
    report,
    run,
    size,
    wait_until,
)

SOURCE = DATA / "inventory.c"


@pytest.mark.parametrize("program", ["inventory.c", "shapes.cpp", "from-clang-14.ll"])
def test_the_json_arguments_replay_in_stock_tools(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = DATA / program
    result = report("tune", source, "--budget=40", "-o", "tuned.o")
    assert result["checked"] is False
    assert result["llvm"].startswith("22.")
    assert size("tuned.o") == result["cost"] <= result["baseline"]
    if source.suffix == ".ll":
        output("llvm-as", source, "-o", "in.bc")
    else:
        front = ["-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists", "-emit-llvm"]
        output(*CLANG, "-Oz", *front, "-c", source, "-o", "in.bc")
    output("opt", *result["opt_args"], "in.bc", "-o", "out.bc")
    output("clang", *result["codegen_args"], "-c", "out.bc", "-o", "replayed.o")
    assert size("replayed.o") == result["cost"]


@pytest.mark.parametrize("budget", [0, 40])
@pytest.mark.parametrize("name", ["my out.o", "out.s", "out.ll"])
def test_the_printed_command_writes_the_same_file(name, budget, tmp_path):
    path = tmp_path / name
    result = run(
        "passgym", "tune", "dataset://kernels-v0/branchy/3", f"--budget={budget}", "-o", path
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert ("% smaller" if budget else "the same") in result.stdout
    written = path.read_bytes()
    path.unlink()
    output("sh", "-c", result.stdout.split("\n\n")[0].split("\n", 1)[1])
    origin = re.compile(rb"\A; ModuleID.*")  # The name of the file that the module was read from.
    assert origin.sub(b"", path.read_bytes()) == origin.sub(b"", written)


def test_apply_may_be_worse_and_fails_with_a_reproducer(tmp_path):
    assert "% larger" in output("passgym", "apply", SOURCE, "--passes", "reg2mem")
    kept = tmp_path / "kept.o"
    kept.write_text("old")
    crashing = ["--passes", "trigger-crash-function"]
    result = run("passgym", "apply", SOURCE, *crashing, "-o", kept, "--json")
    assert (result.returncode, result.stdout, kept.read_text()) == (1, "", "old")
    assert "Running pass" in run("sh", "-c", result.stderr.split("To reproduce:")[1]).stderr


def test_apply_exits_1_on_a_mismatch_and_names_the_shortest_pipeline(tmp_path):
    manifest = DATA / "faults/wrong-newgvn.toml"
    arguments = ["--passes", "adce newgvn dse", "-o", tmp_path / "x.o"]
    result = run("passgym", "apply", manifest, *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines()[:2] == [
        line
        for line in (ROOT / "docs/checking.md").read_text().splitlines()
        if line in result.stderr and line
    ]
    assert not (tmp_path / "x.o").exists()


def test_a_shown_kernel_and_its_manifest_are_the_same_program(tmp_path):
    for family in ("exo/8", "reduction/8", "matmul/3"):
        uri = f"dataset://kernels-v0/{family}"
        (tmp_path / "kernel.c").write_text(output("passgym", "dataset", "show", uri))
        (tmp_path / "k.toml").write_text(output("passgym", "dataset", "show", "--manifest", uri))
        ours, saved = (
            report("apply", name, "--objective", "cycles", "--passes", "specialize baseline")
            for name in (uri, tmp_path / "k.toml")
        )
        assert all(ours[key] == saved[key] for key in ("passes", "cost", "check", "checked"))


def test_a_timed_report_has_an_interval_for_each_case():
    arguments = ["apply", ROOT / "examples/gemm.toml", "--objective", "runtime", "--fast-math=nsz"]
    result = report(*arguments, "--passes", "-disable-lsr baseline")
    assert [case["case"] for case in result["cases"]] == ["n=24", "n=61"]
    for row in (result, *result["cases"]):
        low, high = row["speedup_interval"]
        assert low < row["speedup"] == pytest.approx(row["baseline"] / row["cost"])
        assert row["speedup"] < high
    assert (result["checked"], result["tolerance"]) == (True, 1e-4)
    assert result["passes"].startswith("passgym-fast-math<nsz>")
    assert "-disable-lsr" in result["opt_args"]
    assert "-disable-lsr" in result["codegen_args"]


def test_a_baseline_that_opt_cannot_match_is_noted(tmp_path, monkeypatch):
    assert report("apply", SOURCE, "--passes", "baseline")["notes"] == []
    clang = tmp_path / "clang"
    clang.write_text("""#!/bin/sh
case "$*" in *-disable-llvm-passes*) ;; *) set -- "$@" -fstack-protector-all ;; esac
exec clang "$@"
""")
    clang.chmod(0o755)
    monkeypatch.setenv("PASSGYM_CLANG", str(clang))
    (note,) = report("apply", SOURCE, "--passes", "baseline")["notes"]
    assert "in plain clang" in note


def test_what_a_plugin_prints_stays_out_of_the_json():
    assert report("apply", SOURCE, "--plugin", FAULTY_PLUGIN, "--passes", "test-print")["cost"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "SUBCOMMAND"),
        (["tunes"], "passgym: did not expect tunes. See `passgym --help`"),
        (["suggest", SOURCE, "--budget", "3"], "--budget. See `passgym suggest --help`"),
        (["tune", "."], "passgym project tune"),
        (["tune"], "PROGRAM"),
        (["tune", "absent.c"], "absent.c: cannot read"),
        (["tune", "broken.c"], "broken.c:1:9: error"),
        (["tune", "assembly.c"], "assembly.c: clang failed"),
        (["tune", SOURCE, "-DNDEBUG"], "go after --"),
        (["tune", "same.ll", "-o", "./same.ll"], "would replace the program"),
        (["tune", SOURCE, "--budget=-1"], "negative"),
        (["tune", SOURCE, "--seed=-1"], "--seed"),
        (["tune", SOURCE, "--time=0"], "time"),
        (["tune", SOURCE, "--strategy=best"], "hill-climbing"),
        (["tune", SOURCE, "--objective=fun"], "size, instcount"),
        (["tune", SOURCE, "--actions=absent.txt"], "absent.txt"),
        (["tune", SOURCE, "-o", "out.exe"], "out.exe"),
        (["tune", SOURCE, "-o", "no/folder.o"], "no/folder.o: cannot write"),
        (["tune", SOURCE, "--", "-mllvm", "-bogus"], "bogus"),
        (["apply", SOURCE, "--passes", "sroa,bogus"], "bogus"),
        (["dataset", "show", "kernels-v0/fft/1"], "fft"),
        (["bench", "speed", "--episodes=0"], "episode"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(arguments, message, tmp_path):
    (tmp_path / "broken.c").write_text("int x = ;")
    (tmp_path / "assembly.c").write_text('void f(void) { __asm__("nonsense"); }')
    (tmp_path / "same.ll").write_text("@x = global i8 0")
    result = run("passgym", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@needs("indicators")
def test_a_terminal_gets_a_bar_and_ctrl_c_keeps_the_best(tmp_path):
    ours, theirs = pty.openpty()
    command = ["passgym", "tune", SOURCE, "--time=600", "--json", "-o", tmp_path / "best.o"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, process_group=0) as tune:
        shown = b""
        while not any(a != b for a, b in re.findall(rb"(\d+) bytes down to (\d+)\D", shown)):
            shown += os.read(ours, 4096)
        os.killpg(tune.pid, signal.SIGINT)
        result = json.load(tune.stdout)
    os.close(ours)
    os.close(theirs)
    assert (tune.returncode, result["interrupted"]) == (0, True)
    assert size(tmp_path / "best.o") == result["cost"] < result["baseline"]


def test_clang_ends_with_a_killed_client(tmp_path):
    os.mkfifo(tmp_path / "never.h")
    (tmp_path / "waits.c").write_text('#include "never.h"')
    with (
        subprocess.Popen(["passgym", "tune", tmp_path / "waits.c"]) as tune,
        open(tmp_path / "never.h", "w"),  # Returns once clang is reading it.
    ):
        (clang,) = children(tune.pid)
        tune.kill()
        assert wait_until(lambda: not is_alive(clang))


def test_doctor_passes_and_names_what_is_missing():
    assert "FAILED" not in output("passgym", "doctor")
    for variable, subject in [("PASSGYM_CLANG", "clang"), ("PASSGYM_SERVICE", "service")]:
        broken = os.environ | {variable: "/no/such/file"}
        result = run("passgym", "doctor", env=broken)
        assert result.returncode == 1
        assert f"FAILED  {subject}" in result.stdout
        assert result.stdout.count("FAILED") == 1
        assert run("passgym", "tune", SOURCE, env=broken).returncode == 1


def test_the_speed_benchmark_times_every_route():
    result = json.loads(
        output("passgym", "bench", "speed", DATA / "clamp.c", "--episodes=1", "--json")
    )
    assert result["steps_per_program"] == 45
    assert len(result["routes"]) == 6
    for route in result["routes"].values():
        ratio = result["routes"]["opt"]["seconds_per_step"] / route["seconds_per_step"]
        assert route["speedup_over_opt"] == pytest.approx(ratio)
