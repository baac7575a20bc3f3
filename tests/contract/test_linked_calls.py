"""The choices that only a link allows: no-plt and save-restore."""

import json
from pathlib import Path

import pytest
from helpers import output, report

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

RISC_V = ["--target=riscv64-linux-gnu", "-static", "-fno-asynchronous-unwind-tables"]
IMPORTS = """#include <stdio.h>
#include <unistd.h>
int maybe(void) __attribute__((weak));
int main(int n, char** words) { if (n > 5) maybe(); return puts(words[0]) < 0 || getppid() < 0; }"""


def apply(source, choice, *flags):
    Path("main.c").write_text(source)
    Path("plan.json").write_text(json.dumps({"module": choice}))
    name = "ours" if "-flto" in flags else "ours.o"
    return report("apply", "main.c", "--plan=plan.json", "-o", name, "--", *flags)


def lazily_bound():
    rows = map(str.split, output("llvm-readelf", "-r", "ours").splitlines())
    return {row[4].split("@")[0] for row in rows if "R_X86_64_JUMP_SLOT" in row}


def test_only_what_the_c_library_is_sure_to_have_is_bound_at_the_start():
    found = apply(IMPORTS, "no-plt", "-flto")
    assert found["cost"] < found["baseline"]
    assert lazily_bound() & {"puts", "maybe", "getppid"} == {"maybe", "getppid"}
    assert output("./ours") == "./ours\n"


def test_a_shared_library_and_an_object_keep_their_plt():
    apply(IMPORTS.replace("main", "entry"), "no-plt", "-flto", "-fPIC", "-shared")
    assert "puts" in lazily_bound()
    found = apply(IMPORTS, "no-plt")
    assert found["cost"] == found["baseline"]


def keeping_values():
    """Function N keeps N values across a call to the one before, so each routine is used."""
    text = "volatile long seed = 3;\n__attribute__((noinline)) long f0(void) { return seed++; }\n"
    for n in range(1, 15):
        loads = "".join(f"long v{i} = seed * {i + 2}; seed++;" for i in range(n))
        sums = "".join(f"r = r * 3 % 1009 + v{i};" for i in range(n))
        text += f"__attribute__((noinline)) long f{n}(void) {{"
        text += f"{loads} long r = f{n - 1}(); {sums} return r; }}\n"
    return text


@pytest.mark.parametrize(
    ("emulator", "target"), [("qemu-riscv32", "riscv32"), ("qemu-riscv64", "riscv64")]
)
def test_registers_are_saved_with_no_library_in_the_link(emulator, target):
    Path("host.c").write_text(
        keeping_values() + 'int printf(const char*, ...); int main() { printf("%ld", f14()); }'
    )
    output("gcc", "host.c", "-o", "host")
    start = f"""void _start(void) {{
      register long status __asm__("a0") = f14() != {output("./host")};
      __asm__ volatile("li a7, 93; ecall" :: "r"(status)); }}"""
    flags = ["-flto", f"--target={target}-unknown-elf", "-nostdlib", "-Wl,--gc-sections"]
    apply(keeping_values() + start, "save-restore", *flags)
    assert "__riscv_save_12" in output("llvm-nm", "ours")
    output(emulator, "ours")


@pytest.mark.parametrize("flag", ["-ffixed-x27", "-fasynchronous-unwind-tables", "-fno-lto"])
def test_functions_that_the_routines_would_not_suit_save_their_own(flag):
    source = keeping_values() + "int main(void) { return f14() == 0; }"
    flags = [*RISC_V, *([] if flag == "-fno-lto" else ["-flto", flag])]
    found = apply(source, "save-restore", *flags)
    assert found["cost"] == found["baseline"]
