"""The choice reassign-registers, with plain clang's program and LLVM's verifier as the oracles."""

import json
from pathlib import Path

import pytest
from helpers import CLANG, ROOT, assert_replays_under_the_verifier, output, report

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

LIBRARY = ROOT / "examples/make-library"
SOURCES = [LIBRARY / f"{name}.c" for name in ("test", "checksum", "matches", "varint")]
THUMB = ["--target=arm-linux-gnueabihf", "-march=armv7-a", "-mthumb"]
RISC_V = ["--target=riscv64-linux-gnu"]


def apply(*words, plan=None):
    Path("plan.json").write_text(json.dumps(plan or {"module": "reassign-registers"}))
    return report("apply", "--plan=plan.json", *words)


@pytest.mark.parametrize(
    ("flags", "runner"), [([], []), (THUMB, ["qemu-arm"]), (RISC_V, ["qemu-riscv64"])]
)
def test_a_linked_program_is_smaller_and_does_the_same(flags, runner):
    flags = [*flags, "-flto", "-static"]
    found = apply(*SOURCES, "-o", "ours", "--", *flags, "-Wl,--gc-sections")
    assert found["bytes"]["code"] < found["baseline_bytes"]["code"]
    output(*CLANG, "-Oz", "-fuse-ld=lld", *SOURCES, *flags, "-o", "stock")
    assert output(*runner, "./ours") == output(*runner, "./stock")


@pytest.mark.parametrize("flags", [[], THUMB, RISC_V])
def test_stock_tools_replay_it_and_llvms_verifier_accepts_it(flags):
    found = apply(LIBRARY / "matches.c", "-o", "ours.o", "--", *flags)
    assert found["cost"] < found["baseline"]
    assert_replays_under_the_verifier(found, "ours.o")


def test_debug_information_changes_no_instruction():
    def code(*flags):
        apply(LIBRARY / "matches.c", "-o", "ours.o", "--", *flags)
        return output("llvm-objdump", "--section=.text", "--full-contents", "ours.o")

    assert code("-g") == code()


@pytest.mark.parametrize(
    "flags", [[*THUMB, "-marm"], [*RISC_V, "-march=rv64g"], ["--target=aarch64-linux-gnu"]]
)
def test_where_all_instructions_have_one_length_it_does_nothing(flags):
    found = apply(LIBRARY / "matches.c", "--", *flags)
    assert found["cost"] == found["baseline"]


def test_a_reserved_register_stays_unused():
    apply(LIBRARY / "matches.c", "-o", "ours.o", "--", *RISC_V, "-ffixed-x9", "-ffixed-x15")
    words = set(output("llvm-objdump", "-d", "ours.o").replace(",", " ").split())
    assert words & {"a4", "a5", "s1"} == {"a4"}


def keeping(count, variable):
    """The values are loaded at the entry, and stored where a prologue is first needed."""
    loads = "".join(f"long v{i} = p[{i}];" for i in range(count))
    stores = "".join(f"p[{40 + i}] = v{i};" for i in range(count))
    return f"""void use(char*);
    long f(volatile long* p) {{
      {loads} BUSY;
      if (p[20]) {{ {variable}; {stores} use(b); return 1; }}
      return 0;
    }}"""


@pytest.mark.parametrize(
    ("source", "busy", "flags"),
    [
        (
            keeping(4, "char b[40000]"),
            "volatile int* q = (volatile int*)(p + 8); int s = q[0], t = q[1];"
            + "q[0] = s; q[1] = t;" * 3,
            ["-fstack-clash-protection", "-fno-strict-aliasing"],
        ),
        (
            keeping(3, "char b[40000]"),
            "long s = p[8], t = p[9], u = p[10], w = p[11];"
            + "p[8] = s; p[9] = t; p[10] = u; p[11] = w;" * 3,
            [*RISC_V, "-fstack-clash-protection"],
        ),
        (
            keeping(9, 'char b[8]; __asm__ volatile("" ::: "s0", "s1", "s2", "s3")'),
            "p[8] = v0; p[8] = v0",
            [*RISC_V, "-msave-restore"],
        ),
    ],
    ids=["x86-probe", "risc-v-probe", "save-restore"],
)
def test_no_prologue_overwrites_a_value(source, busy, flags):
    Path("f.c").write_text(source.replace("BUSY", busy))
    Path("main.c").write_text(
        """int printf(const char*, ...); long f(volatile long*); void use(char* b) {}
        long p[64] = {11, 12, 13, 14, 15, 16, 17, 18, 19, [20] = 1};
        int main(void) { f(p); for (int i = 40; i < 43; i++) printf("%ld ", p[i]);
          for (int i = 43; i < 49; i++) if (p[i] && p[i] != i - 29) return 1; }"""
    )
    apply("f.c", "-o", "f.o", "--", *flags)
    output(*CLANG, "-fuse-ld=lld", "-static", *flags, "main.c", "f.o", "-o", "ours")
    assert output(*(["qemu-riscv64"] if RISC_V[0] in flags else []), "./ours") == "11 12 13 "


def test_a_copy_of_a_high_byte_can_still_be_encoded():
    Path("f.c").write_text(
        """int f(volatile char* p) {
          register char high __asm__("ah");
          __asm__ volatile("movb $7, %0" : "=r"(high));
          char kept = high;
          __asm__ volatile("" ::: "rax");
          char x = p[0], y = p[1], z = p[2];
          p[3] = x; p[4] = y; p[5] = z; p[6] = x; p[7] = y; p[8] = z; p[9] = kept;
          return 0;
        }"""
    )
    apply("f.c", "-o", "f.o")
    assert "%ah, %" in output("llvm-objdump", "-d", "f.o")
