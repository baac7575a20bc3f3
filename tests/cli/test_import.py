"""`passgym dataset import`."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import CLANG, DATA, output, report, run

import passgym

SOURCE = """#include <assert.h>
#include "my.h"
const char* greet(int n) { assert(n < LIMIT); return GREETING; }
"""
FLAGS = ["-I", "../my include", '-DGREETING="it\'s \\"me\\""']


@pytest.fixture
def build(tmp_path):
    for name, text in {
        "my include/my.h": "#define LIMIT 7\n",
        "my src/a b.c": SOURCE,
        "my src/sub/plain.c": "int twice(int x) { return 2 * x; }\n",
        "my src/broken.c": "int f(void) { return }\n",
        "my src/data.c": "int data = 1;\n",
        "my src/start.S": "nop\n",
        "build/outer.rsp": "\ufeff@inner.rsp\r\n-O2\r\n",
        "build/inner.rsp": shlex.join(FLAGS),
        "build/loop.rsp": "@loop.rsp",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "build"


def entry(file, *flags, compiler="gcc"):
    source = f"../my src/{file}"
    words = [*compiler.split(), *flags, "-c", source, "-o", "x.o"]
    return {"directory": ".", "file": source, "arguments": words}


def imported(build, entries):
    text = json.dumps(entries, indent=2).replace("\n", "\r\n")
    (build / "compile_commands.json").write_text(text, encoding="utf-8-sig")
    return run("passgym", "dataset", "import", build, "-o", build.parent / "my set")


def names(build):
    listed = output("passgym", "dataset", "list", "my set", cwd=build.parent)
    return [name.removeprefix("my set/") for name in listed.splitlines()]


def baseline_object(build, name):
    report("apply", build.parent / "my set" / name, "--passes", "baseline", "-o", build / "ours.o")
    return (build / "ours.o").read_bytes()


@pytest.mark.parametrize("form", ["arguments", "command", "response file"])
def test_every_form_gives_what_clang_gives_in_the_build(build, form):
    noise = ["-MD", "-MF", "x.d", "-Werror", "-Wlogical-op", "-fconserve-stack", "-flto=auto"]
    flags = ["@outer.rsp"] if form == "response file" else FLAGS
    command = entry("a b.c", *flags, *noise, "-fPIC", compiler="ccache /usr/bin/gcc-12")
    if form == "command":
        command |= {"command": shlex.join(command.pop("arguments")), "directory": str(build)}
        command["file"] = str(build.parent / "my src/a b.c")
    result = imported(build, [command])
    assert result.returncode == 0, result.stderr
    assert result.stderr.endswith(": -fconserve-stack -flto=auto\n")
    assert names(build) == ["a b.c.toml"]
    output(*CLANG, "-Oz", *FLAGS, "-fPIC", "-c", "../my src/a b.c", "-o", "plain.o", cwd=build)
    assert baseline_object(build, "a b.c.toml") == (build / "plain.o").read_bytes()
    assert not Path("x.d").exists() and not (build / "x.d").exists()


def test_unusable_entries_are_reported_and_the_rest_is_a_dataset(build):
    skipped = {
        "compiles to the same as an earlier entry": entry("sub/plain.c", "-DUNUSED"),
        "not C or C++": entry("start.S"),
        "error: expected expression": entry("broken.c"),
        "compiles to no code": entry("data.c"),
        "absent.c: cannot read": entry("absent.c"),
        "absent.rsp: cannot read": entry("a b.c", "@absent.rsp"),
        "including each other": entry("a b.c", "@loop.rsp"),
        "never closed": {"directory": ".", "file": "x.c", "command": "cc 'x.c"},
        'no string "file"': 7,
    }
    result = imported(
        build,
        [
            entry("sub/plain.c"),
            entry("sub/plain.c", compiler="g++"),
            entry("sub/plain.c", "-mthumb", "-mcpu=cortex-m4", compiler="arm-none-eabi-gcc"),
            entry("a b.c", *FLAGS),
            *skipped.values(),
        ],
    )
    assert result.stdout.endswith("4 programs, 9 skipped\n")
    for line, reason in zip(result.stderr.splitlines(), skipped, strict=True):
        assert reason in line
    expected = ["a b.c.toml", "sub/plain.c-2.toml", "sub/plain.c-3.toml", "sub/plain.c.toml"]
    assert names(build) == expected
    assert b"_Z5twicei" in baseline_object(build, "sub/plain.c-2.toml")
    assert b"cortex-m4" in baseline_object(build, "sub/plain.c-3.toml")
    with passgym.PassEnv(dataset=build.parent / "my set") as env:
        assert len({env.reset(seed=seed)[1]["program"] for seed in range(30)}) == 4


def test_cmakes_own_database_imports(build):
    (build.parent / "CMakeLists.txt").write_text(
        'cmake_minimum_required(VERSION 3.25)\nproject(p C)\nadd_library(p "my src/a b.c")\n'
        'target_include_directories(p PRIVATE "my include")\n'
        'target_compile_definitions(p PRIVATE "GREETING=\\"good day\\"")\n'
    )
    options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_C_COMPILER_FORCED=ON", "-GNinja"]
    output("cmake", "..", f"-DCMAKE_C_COMPILER={shutil.which('clang')}", *options, cwd=build)
    output(
        "passgym",
        "dataset",
        "import",
        "build/compile_commands.json",
        "-o",
        "my set/",
        cwd=build.parent,
    )
    assert b"good day\0" in baseline_object(build, "a b.c.toml")


def test_bad_input_makes_and_loses_nothing(build):
    before = sorted(build.parent.iterdir())
    for entries, message in [({}, "not a list"), ([entry("broken.c")], "no entry gives")]:
        result = imported(build, entries)
        assert result.returncode == 2 and message in result.stderr
    assert "not valid JSON" in run("passgym", "dataset", "import", build / "loop.rsp").stderr
    assert sorted(build.parent.iterdir()) == before

    assert imported(build, [entry("sub/plain.c")]).returncode == 0
    again = imported(build, [entry("a b.c", *FLAGS)])
    assert again.returncode == 2 and "already there" in again.stderr
    assert names(build) == ["plain.c.toml"]


def test_an_endless_dataset_lists_its_first_programs_across_families():
    listed = output("passgym", "dataset", "list", "kernels-v0/validation", "--limit", "13").split()
    families = [name.split("/")[-2] for name in listed]
    assert len(set(families)) == 11 and families[11:] == families[:2]
    assert [name.split("/")[-1] for name in listed] == ["8"] * 11 + ["18"] * 2


@pytest.mark.parametrize("option", ["-B", "-F", "-iprefix", "-resource-dir", "-Xassembler"])
def test_an_option_keeps_the_value_that_clang_gives_it(build, option):
    (build.parent / "my src/big.c").write_text("#ifdef BIG\nint big(void) { return 1; }\n#endif\n")
    value = "--noexecstack" if option == "-Xassembler" else "/usr/bin"
    assert (
        imported(build, [entry("big.c", option, value, "-DBIG", compiler="clang")]).returncode == 0
    )
    assert b"big\0" in baseline_object(build, "big.c.toml")


def test_mesons_header_that_gcc_precompiles_is_read_as_text(build):
    shutil.copytree(DATA / "builds/meson-pch", build.parent, dirs_exist_ok=True)
    output("meson", "setup", "out", cwd=build.parent, env=os.environ | {"CC": "gcc", "CXX": "g++"})
    result = run("passgym", "dataset", "import", "out", "-o", "my set", cwd=build.parent)
    assert names(build) == ["crc.c.toml", "ledger.cpp.toml"]
    assert "\x1b" not in result.stdout + result.stderr
