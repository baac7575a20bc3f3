"""Calls in a linked program: those that passes add, and the choices no-plt and save-restore."""

import json
from pathlib import Path

import pytest
from helpers import CLANG, output, report

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

RISC_V = ["--target=riscv64-linux-gnu", "-static", "-fno-asynchronous-unwind-tables"]
BARE = ["-flto", "--target=riscv32-unknown-elf", "-nostdlib"]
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


def test_a_function_that_the_c_library_lacks_is_not_bound_at_the_start():
    source = (
        "void* reallocf(void*, unsigned long); int main(int n) { return n > 5 && reallocf(0, 1); }"
    )
    apply(source, "no-plt", "-flto", "-w", "-Wl,--unresolved-symbols=ignore-all")
    output("./ours")


def exiting_with(status):
    return f"""void _start(void) {{
      register long status __asm__("a0") = {status};
      __asm__ volatile("li a7, 93; ecall" :: "r"(status)); }}"""


# Only the link sees that this is strlen.
COUNTING = "{ size_t n = 0; while (!is_end(text[n])) n++; return n; }"
PREAMBLE = '#include <stddef.h>\nint is_end(char); const char* volatile hello = "hello";'


def test_no_call_is_added_to_a_member_that_the_linker_has_not_taken():
    Path("is_end.c").write_text("int is_end(char c) { return c == 0; }")
    Path("strlen.c").write_text(
        f"{PREAMBLE.split(';')[0]}; size_t strlen(const char* text) {COUNTING}"
    )
    output(*CLANG, *BARE, "-Oz", "-c", "strlen.c")
    output("llvm-ar", "rcs", "libc.a", "strlen.o")
    source = f"{PREAMBLE} __attribute__((noinline)) size_t length(const char* text) {COUNTING}"
    apply(source + exiting_with("length(hello) != 5"), "loop-idiom", "is_end.c", *BARE, "libc.a")
    output("qemu-riscv32", "ours")


@pytest.mark.parametrize(
    ("name", "alias", "flags"),
    [
        ("__wrap_strlen", "", ["-Wl,--wrap=strlen"]),
        ("own_strlen", "", ["-Wl,--defsym=strlen=own_strlen"]),
        ("length", 'size_t strlen(const char*) __attribute__((alias("length")));', []),
    ],
)
def test_a_function_that_stands_for_strlen_does_not_come_to_call_itself(name, alias, flags):
    Path("is_end.c").write_text("int is_end(char c) { return c == 0; }")
    Path("user.c").write_text(
        "unsigned long strlen(const char*); extern const char* volatile hello;"
        + "int main(void) { return strlen(hello) != 5; }"
    )
    output(*CLANG, "-c", "user.c")
    source = f"{PREAMBLE} size_t {name}(const char* text) {COUNTING} {alias}"
    apply(source, "loop-idiom", "is_end.c", "user.o", "-flto", *flags)
    output("timeout", "10", "./ours")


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
    start = exiting_with(f"f14() != {output('./host')}")
    flags = ["-flto", f"--target={target}-unknown-elf", "-nostdlib", "-Wl,--gc-sections"]
    apply(keeping_values() + start, "save-restore", *flags)
    assert "__riscv_save_12" in output("llvm-nm", "ours")
    output(emulator, "ours")


def test_the_routines_are_aligned_for_a_core_with_no_compressed_instructions():
    Path("odd.ld").write_text("SECTIONS { .text 0x10000 : { *(.rodata*) *(.text*) } . = 0x20000; }")
    flags = [*BARE, "-march=rv32im", "-Wl,-Todd.ld,--gc-sections"]
    start = PREAMBLE + exiting_with("f14() == *hello")
    apply(keeping_values() + start, "save-restore", *flags)
    rows = [line.split() for line in output("llvm-nm", "ours").splitlines() if "__riscv_" in line]
    assert {int(row[0], 16) % 4 for row in rows} == {0}


@pytest.mark.parametrize("flag", ["-ffixed-x27", "-fasynchronous-unwind-tables", "-fno-lto"])
def test_functions_that_the_routines_would_not_suit_save_their_own(flag):
    source = keeping_values() + "int main(void) { return f14() == 0; }"
    flags = [*RISC_V, *([] if flag == "-fno-lto" else ["-flto", flag])]
    found = apply(source, "save-restore", *flags)
    assert found["cost"] == found["baseline"]


@pytest.mark.parametrize(
    ("helper", "copy"),
    [
        ("__aeabi_memcpy", "*to++ = *from++"),
        ("__aeabi_memmove4", "__builtin_memmove(to++, from++, 16)"),
    ],
)
@pytest.mark.parametrize("flags", [[], ["-flto", "-nostdlib", "-Wl,-e,0"]])
def test_a_structure_s_copy_in_the_program_s_own_memcpy_is_no_call(flags, helper, copy):
    Path("copy.c").write_text(
        """struct block { int words[8]; };
        __attribute__((used))
        void HELPER(struct block* to, struct block* from, unsigned n) {
          for (; n >= sizeof *to; n -= sizeof *to) COPY;
        }""".replace("HELPER", helper).replace("COPY", copy)
    )
    flags = ["--target=arm-none-eabi", "-mcpu=cortex-m4", "-ffreestanding", "-O2", *flags]
    name = "ours" if "-flto" in flags else "ours.o"
    report("apply", "copy.c", "--passes=baseline", "-o", name, "--", *flags)
    assert "\tbl\t" not in output("llvm-objdump", "-d", name)
