"""The choice outline-more, with the stock link as the oracle."""

import json
from pathlib import Path

import pytest
from helpers import CLANG, ROOT, output, report

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

REGISTERS = ROOT / "benchmarks/campaign/programs/registers"
REPEATS = [REGISTERS / "repeats.c", REGISTERS / "main.c"]
NO_TABLES = "-fno-asynchronous-unwind-tables"
RISC_V = ["--target=riscv64-linux-gnu", "-static"]


def link_both_ways(sources, *flags, choices="outline-more"):
    """Returns the number of new functions."""
    Path("plan.json").write_text(json.dumps({"module": choices}))
    report("apply", *sources, "--plan=plan.json", "-o", "ours", "--", "-flto", *flags)
    output(*CLANG, "-Oz", "-flto", "-fuse-ld=lld", *sources, *flags, "-o", "stock")
    return output("llvm-nm", "ours").count(" outlined.")


def twelve(text):
    return "".join(text.replace("@", str(n)) for n in range(12))


@pytest.mark.parametrize(
    ("flags", "more"),
    [
        ([], ""),
        ([NO_TABLES], ""),
        ([NO_TABLES, "-g"], "frame-pointer"),
        ([NO_TABLES, "-fstack-protector-all"], "no-plt -enable-ipra outline-sparingly"),
        (RISC_V, ""),
        ([*RISC_V, NO_TABLES], "save-restore"),
    ],
)
def test_repeats_become_functions_and_the_program_does_the_same(flags, more):
    runner = ["qemu-riscv64"] if "-static" in flags else []
    assert link_both_ways(REPEATS, *flags, choices=f"outline-more {more}") > 0
    assert output(*runner, "./ours") == output(*runner, "./stock")


@pytest.mark.parametrize(
    "flags",
    [
        ["-fcf-protection"],
        ["-fpatchable-function-entry=4"],
        [*RISC_V, "-march=rv64gc_zicfilp1p0", "-menable-experimental-extensions"],
    ],
)
def test_prescribed_code_stays_where_it_is(flags):
    assert link_both_ways(REPEATS, NO_TABLES, *flags) == 0


def test_no_call_is_added_ahead_of_the_routine_that_saves_the_return_address():
    Path("main.c").write_text(
        """int printf(const char*, ...);
        volatile long g[16] = {1, 2, 3, 4, 5, 6, 7, 8}, *volatile where = g;
        __attribute__((noinline)) long yes(void) { return g[10]++; }
        __attribute__((noinline)) long no(void) { return g[11]++; }"""
        + twelve(
            """__attribute__((noinline)) long f@(volatile long* p, long a, long b) {
              if (a) { p[8] = p[1] * p[2] + p[3]; p[12] = p[4] + p[5]; }
              else { p[9] = (p[4] ^ p[5]) - p[6]; p[13] = p[7]; p[15] = p[2]; (void)p[3]; }
              return b ? yes() + @ + 1 : no() ^ (@ + 1);
            }"""
        )
        + "int main(void) { long sum = 0;"
        + twelve("sum += f@(where, g[0], g[0]); sum += f@(where, g[0] - 1, g[0] - 1);")
        + 'printf("%ld", sum); }'
    )
    choices = "level=O2 save-restore outline-more"
    assert link_both_ways(["main.c"], *RISC_V, NO_TABLES, choices=choices) > 0
    assert output("timeout", "10", "qemu-riscv64", "ours") == output("qemu-riscv64", "stock")


def test_no_long_jump_to_one_of_llvms_outlined_functions_overwrites_a_register():
    loads = "".join(f"long v{i} = p[{i}];" for i in range(12))
    sums = "".join(f"p[40] = v{i}; r = (r + v{i}) ^ p[1];" for i in range(12))
    Path("main.c").write_text(
        "int printf(const char*, ...);"
        "volatile long g[48] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};"
        + twelve(
            "__attribute__((noinline)) long f@(volatile long* p) {"
            f"{loads} p[20 + @] = v1; long r = 0; {sums} return r; }}"
        )
        + "int main(void) {"
        + twelve('printf("%ld ", f@(g));')
        + "}"
    )
    link_both_ways(["main.c"], *RISC_V, NO_TABLES, "-mno-relax", "-O2", choices="")
    assert output("qemu-riscv64", "ours") == output("qemu-riscv64", "stock")


THROWING = "hidden(1L << 40, 3L << 40, 5L << 40, 7L << 40);"


@pytest.mark.parametrize("flags", [[], [NO_TABLES], RISC_V])
@pytest.mark.parametrize(
    "body",
    [f"Guard guard{{@}}; {THROWING}", f"{THROWING} Guard guard{{@}}; hidden(@, @, @, @);"],
    ids=["with a cleanup", "ahead of a cleanup"],
)
def test_a_callee_sees_its_callers_and_an_exception_passes(body, flags):
    Path("main.cpp").write_text(
        """#include <execinfo.h>
        #include <stdio.h>
        struct Guard { int id; ~Guard() { printf("%d ", id); } };
        [[gnu::noinline]] void fail(long a, long b, long c, long d) {
          void* frames[32];
          printf("%d frames ", backtrace(frames, 32));
          throw a + b + c + d;
        }
        void (*volatile hidden)(long, long, long, long) = fail;"""
        + twelve(f"[[gnu::noinline]] void f@() {{ {body} }}")
        + "int main() {"
        + twelve('try { f@(); } catch (long sum) { printf("%ld\\n", sum); }')
        + "}"
    )
    runner = ["qemu-riscv64"] if flags == RISC_V else []
    assert link_both_ways(["main.cpp"], "--driver-mode=g++", *flags) > 0
    assert output(*runner, "./ours") == output(*runner, "./stock")


def test_a_fault_in_a_new_function_can_be_unwound():
    Path("main.c").write_text(
        """#include <execinfo.h>
        #include <signal.h>
        #include <unistd.h>
        long* volatile nowhere;
        static void handle(int number) { void* frames[32]; _exit(backtrace(frames, 32) < 6); }"""
        + twelve(
            """__attribute__((noinline)) int f@(void) {
              nowhere[1] = nowhere[2] * 1234567 + (nowhere[3] ^ 7654321);
              return getpid() + @;
            }"""
        )
        + "int main(void) { signal(SIGSEGV, handle); return 2"
        + twelve("+ f@()")
        + "; }"
    )
    assert link_both_ways(["main.c"]) > 0
    output("./stock")
    output("./ours")
