"""Linked WebAssembly modules, against stock clang and wasm-opt, and run in wasmtime."""

import gzip
import json
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, output, report, run
from projects import tune

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

PACK = ["test.c", "checksum.c", "matches.c", "varint.c"]
BUILTINS = "/usr/lib/llvm-14/lib/clang/14.0.6/lib/wasi/libclang_rt.builtins-wasm32.a"
COMPILING = ["--target=wasm32-wasi", "-Wno-deprecated", "--sysroot=/usr", "-Oz", "-flto"]
LINKING = ["-nodefaultlibs", "-lc", BUILTINS, "-Wl,--strip-debug"]


@pytest.fixture(autouse=True)
def pack(in_a_new_directory):
    shutil.copytree(ROOT / "examples/make-library", ".", dirs_exist_ok=True)


def printed_by(path):
    return output(sys.executable, ROOT / "benchmarks/run_wasm.py", path)


def code(path):
    rows = map(str.split, output("llvm-size", "-A", path).splitlines())
    return next(int(row[1]) for row in rows if row[:1] == ["CODE"])


def test_tune_beats_the_stock_module_after_wasm_opt():
    found = report("tune", *PACK, "--budget=12", "-o", "ours.wasm", "--", *COMPILING, *LINKING)
    assert "wasm-opt" in run("clang", *COMPILING, *PACK, *LINKING, "-###").stderr
    output("clang", *COMPILING, *PACK, *LINKING, "-o", "stock.wasm")
    assert found["bytes"]["code"] == code("ours.wasm") < code("stock.wasm")
    assert found["baseline_bytes"]["code"] == code("stock.wasm")
    assert printed_by("ours.wasm") == printed_by("stock.wasm") != ""
    tuned = Path("ours.wasm").read_bytes()
    assert found["bytes"]["gzipped"] == pytest.approx(len(gzip.compress(tuned)), rel=0.01)
    output("sh", "-c", found["command"])
    assert code("ours.wasm") == found["bytes"]["code"]


def test_a_build_with_an_archive_is_tuned():
    Path("Makefile").write_text(
        f"CFLAGS = {' '.join(COMPILING)}\n"
        f"app.wasm: test.o libpack.a\n\t$(CC) $(CFLAGS) $^ {' '.join(LINKING)} -o $@\n"
        "libpack.a: checksum.o matches.o varint.o\n\tllvm-ar rcs $@ $^\n"
    )
    output("make", "CC=passgym-cc")
    stock = code("app.wasm"), printed_by("app.wasm")
    found = tune("--budget=12")
    assert found["notes"] == []
    assert found["members"][0]["link"]["bytes"]["code"] == code("app.wasm") < stock[0]
    assert printed_by("app.wasm") == stock[1]


def test_a_member_that_only_dead_code_needs_still_replaces_a_weak_symbol():
    Path("main.c").write_text(
        """int printf(const char*, ...), anchor(void), answer(void);
        int unused(void) { return anchor(); }
        int main(void) { printf("%d", answer()); }"""
    )
    Path("weak.c").write_text("__attribute__((weak)) int answer(void) { return -1; }")
    Path("member.c").write_text("int anchor(void) { return 0; } int answer(void) { return 42; }")
    output("clang", *COMPILING, "-fno-lto", "-c", "weak.c", "member.c")
    output("llvm-ar", "rcs", "libmember.a", "member.o")
    Path("plan.json").write_text(json.dumps({"module": "gvn-hoist"}))
    flags = [*COMPILING, "weak.o", "libmember.a", *LINKING]
    report("apply", "main.c", "--plan=plan.json", "-o", "ours.wasm", "--", *flags)
    output("clang", "main.c", *flags, "-o", "stock.wasm")
    assert printed_by("ours.wasm") == printed_by("stock.wasm") == "42"


def test_no_constructor_comes_to_run_twice():
    Path("first.c").write_text(
        'int puts(const char*); __attribute__((constructor)) static void f(void) { puts("1"); }'
    )
    output("clang", *COMPILING, "-c", "first.c")
    output("llvm-ar", "rcs", "libfirst.a", "first.o")
    Path("plan.json").write_text(json.dumps({"module": "gvn-hoist"}))
    whole = ["-Wl,--whole-archive", "libfirst.a", "-Wl,--no-whole-archive"]
    result = run("passgym", "apply", *PACK, "--plan=plan.json", "--", *COMPILING, *whole, *LINKING)
    assert (result.returncode != 0, "name its objects" in result.stderr) == (True, True)
