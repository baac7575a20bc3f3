"""Real build systems, and compilers for other machines."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from helpers import CLANG, DATA, output, run, size
from launching import launch
from projects import QUICK, column, refusal, script, snapshot, tune

LAUNCHERS = {"CC": "passgym-cc", "CXX": "passgym-c++"}
CORTEX_M = "-mcpu=cortex-m4 -mthumb"
FIRMWARE = """#include <stdint.h>
#include <string.h>
enum mode { OFF, ON };
_Static_assert(sizeof(enum mode) == 1, "as gcc has it");
_Static_assert(__builtin_types_compatible_p(int32_t, long), "as gcc has it");
float scale(float x, const char* text) { return x * (float)strlen(text); }
"""


def enter(name, monkeypatch):
    shutil.copytree(DATA / "builds" / name, "../build tree" if name != "libtool" else "../tree")
    monkeypatch.chdir("../build tree" if name != "libtool" else "../tree")


def tuned(report):
    return {name for name, status in column(report, "status").items() if status == "tuned"}


def cmake(folder, *settings):
    scanner = f"-DCMAKE_CXX_COMPILER_CLANG_SCAN_DEPS={shutil.which('clang-scan-deps')}"
    settings = [
        "-DCMAKE_BUILD_TYPE=Release",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        scanner,
        *settings,
    ]
    output("cmake", "-GNinja", "-B", folder, *settings, env=os.environ | LAUNCHERS)


def test_autotools_with_libtool(monkeypatch):
    enter("libtool", monkeypatch)
    output("autoreconf", "-fi")
    output("./configure", "CC=passgym-cc", "CFLAGS=-Oz")
    output("make")
    before = size(".libs/libcrc.so")
    report = tune(*QUICK, "--check", "make check")
    assert tuned(report) == {"crc.c"}
    assert size(".libs/libcrc.so") < before
    assert sorted(row["cost"] for row in report["members"]) == sorted(
        map(size, ["crc.o", ".libs/crc.o"])
    )


def test_cmake_with_modules(monkeypatch):
    if tuple(map(int, re.findall(r"\d+", output("cmake", "--version"))[:2])) < (3, 28):
        pytest.skip("this CMake has no modules")
    enter("modules", monkeypatch)
    cmake("build")
    report = tune("build", *QUICK, "--build=ninja -C build", "--check=build/tally || test $? = 1")
    assert tuned(report) == {"main.cpp", "tally.cppm"}
    assert size("build/CMakeFiles/tally.dir/main.cpp.o") == column(report, "cost")["main.cpp"]


def test_a_unity_build_gets_its_saving_in_another_folder(library):
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(it C)\nadd_library(it matches.c varint.c)\n"
    )
    cmake("build", "-DCMAKE_UNITY_BUILD=ON")
    report = tune("build", "--budget=2", "--build=ninja -C build")
    shutil.rmtree("build")
    cmake("other", "-DCMAKE_UNITY_BUILD=ON")
    output("ninja", "-C", "other")
    assert report["baseline"] > report["cost"] == size("other/libit.a")
    output("passgym", "project", "status")
    Path("varint.c").write_text("")
    assert "stale" in run("passgym", "project", "status").stdout


def test_meson_with_a_precompiled_header(monkeypatch):
    enter("meson-pch", monkeypatch)
    output("meson", "setup", "out", "--buildtype=release", env=os.environ | LAUNCHERS)
    report = tune("out", *QUICK, "--build=ninja -C out", "--check=out/ledger")
    assert tuned(report) == {"crc.c", "ledger.cpp"}
    assert size("out/ledger.p/ledger.cpp.o") == column(report, "cost")["ledger.cpp"]


@pytest.mark.parametrize(
    "variables",
    [
        f"CC = arm-none-eabi-gcc {CORTEX_M} -mfloat-abi=hard\nCFLAGS = -Os",
        f"CROSS = arm-none-eabi-\nCC = ccache $(CROSS)gcc\n"
        f"CFLAGS = -Os {CORTEX_M} --specs=nano.specs",
        f"CFLAGS = -Os\n%.o: CC = passgym-cc arm-none-eabi-gcc {CORTEX_M}",
        "CFLAGS = -Os -mcpu=cortex-m0\nifeq ($(origin CC),default)\nCC = arm-none-eabi-gcc\nendif",
    ],
)
def test_a_cross_gcc_gives_its_target_headers_and_abi(library, variables):
    Path("firmware.c").write_text(FIRMWARE)
    link = "arm-none-eabi-ld --fatal-warnings -r $^ -o $@"
    Path("Makefile").write_text(f"{variables}\nall.elf: firmware.o matches.o gcc.obj\n\t{link}\n")
    flags = [*CORTEX_M.split(), *(["-mfloat-abi=hard"] if "hard" in variables else [])]
    output("arm-none-eabi-gcc", *flags, "-Dscale=other", "-c", "firmware.c", "-o", "gcc.obj")
    report = tune(*QUICK, env=os.environ | {"CCACHE_DISABLE": "1"})
    assert sorted(column(report, "cost")) == ["firmware.c", "matches.c"]
    assert "littlearm" in output("llvm-objdump", "-f", "matches.o")
    assert b"clang" in Path("matches.o").read_bytes()
    assert size("matches.o") == column(report, "cost")["matches.c"]


@pytest.mark.parametrize(
    ("flags", "source", "expected"),
    [
        ("-march=armv7e-m+fp -mfloat-abi=hard", "float f(float a) { return a * a; }", "vmul.f32"),
        ("-march=armv8-m.main+fp -mfloat-abi=hard", "double f(double a) { return a * a; }", "dmul"),
        ("-mcpu=cortex-m4", "#include <stdint.h>\nint x = INT_FAST8_MAX;", "2147483647"),
        ("-mcpu=cortex-m4", '__attribute__((isr("IRQ"))) void f(void) {}', "GCC: "),
        ("-mcpu=cortex-m4 -w", '#pragma GCC optimize("O0")\nvoid f(void) {}', "GCC: "),
        ("-mcpu=cortex-m4 -funsigned-bitfields", "int x;", "GCC: "),
    ],
)
def test_clang_gives_what_gcc_means_or_leaves_the_file_to_it(flags, source, expected):
    Path("x.c").write_text(source)
    words = ["arm-none-eabi-gcc", "-mthumb", *flags.split(), "-Os", "-S", "x.c"]
    result = launch("--objective size", *words)
    assert expected in Path("x.s").read_text()
    assert ("built as without passgym" in result.stderr) == (expected == "GCC: ")


def test_a_database_of_a_cross_gcc_is_tuned_with_its_headers():
    Path("firmware.c").write_text(FIRMWARE)
    command = f"arm-none-eabi-gcc {CORTEX_M} -Os -c firmware.c"
    database = [{"directory": ".", "file": "firmware.c", "command": command}]
    Path("compile_commands.json").write_text(json.dumps(database))
    report = tune(*QUICK)
    assert launch("--strict", *command.split()).returncode == 0
    assert size("firmware.o") == report["cost"]


def test_no_way_of_naming_a_cross_compiler_gives_code_for_the_host(library):
    clang = Path("../aarch64-linux-gnu-clang").absolute()
    script(clang, f'exec {" ".join(CLANG)} --target=aarch64-linux-gnu "$@"')
    Path("Makefile").write_text(
        "ifeq ($(origin CC),default)\nCC = ../aarch64-linux-gnu-clang\nendif\nall: matches.o\n"
    )
    tune("--budget=1", "--build=cd . && make", env=os.environ | {"PASSGYM_CLANG": "clang"})
    assert "aarch64" in output("llvm-objdump", "-f", "matches.o")
    build = f"--build=${{CC:-'{clang}'}} -c matches.c"
    assert "is for another machine" in refusal(build)


def test_each_makefile_keeps_its_own_compiler(library):
    Path("arm").mkdir()
    Path("arm/firmware.c").write_text(FIRMWARE)
    Path("arm/Makefile").write_text(f"CC = arm-none-eabi-gcc {CORTEX_M} -Os\nall: firmware.o\n")
    Path("Makefile").write_text("CC = gcc -O2 -DMINE\nall: matches.o\n\t$(MAKE) -C arm\n")
    Path("matches.c").write_text(Path("matches.c").read_text() + "int mine = MINE;\n")
    assert sorted(column(tune("--budget=1"), "cost")) == ["arm/firmware.c", "matches.c"]
    assert "littlearm" in output("llvm-objdump", "-f", "arm/firmware.o")
    assert "x86-64" in output("llvm-objdump", "-f", "matches.o")


@pytest.mark.parametrize(
    ("compiler", "message"),
    [
        ("sdcc -mz80", "--target=TRIPLE"),
        ("no-such-none-gcc", "Put it on PATH"),
        (
            f"arm-none-eabi-gcc {CORTEX_M} -fsingle-precision-constant",
            "-fsingle-precision-constant",
        ),
    ],
)
def test_a_compiler_that_cannot_be_matched_is_refused_before_anything_is_cleaned(
    library, compiler, message
):
    output("make")
    Path("Makefile").write_text(f"CC = {compiler}\n" + Path("Makefile").read_text())
    before = snapshot()
    assert message in refusal()
    assert snapshot() == before
