"""shorten-branches and rebase, with plain clang's program and LLVM's verifier as the oracles."""

import json
import random
from pathlib import Path

import pytest
from helpers import CLANG, ROOT, assert_replays_under_the_verifier, output, report

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

PROGRAMS = ROOT / "benchmarks/campaign/programs"
FAR_FIELDS = PROGRAMS / "registers/far_fields.c"
THUMB = ["--target=arm-linux-gnueabihf", "-march=armv7-a", "-mthumb"]
RISC_V = ["--target=riscv64-linux-gnu"]
TARGETS = [([], []), (THUMB, ["qemu-arm"]), (RISC_V, ["qemu-riscv64"])]
CHOICES = ["shorten-branches", "rebase=add", "rebase=move"]


def apply(choices, source, *flags):
    Path("plan.json").write_text(json.dumps({"module": choices}))
    return report("apply", source, "--plan=plan.json", "-o", "ours.o", "--", *flags)


def printed_by(*inputs, flags=(), runner=()):
    output(*CLANG, "-Oz", "-fuse-ld=lld", "-static", *flags, *inputs, "-o", "program")
    return output(*runner, "./program")


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize(("flags", "runner"), TARGETS)
def test_the_object_is_smaller_and_does_the_same(choice, flags, runner):
    found = apply(choice, FAR_FIELDS, "-mno-outline", "-w", *flags)
    assert found["cost"] < found["baseline"]
    assert_replays_under_the_verifier(found, "ours.o")
    main = PROGRAMS / "registers/main.c"
    stock = printed_by(FAR_FIELDS, main, flags=flags, runner=runner)
    assert printed_by("ours.o", main, flags=flags, runner=runner) == stock


@pytest.mark.parametrize("flags", [[], THUMB])
def test_debug_information_changes_no_instruction(flags):
    def code(*more):
        apply("shorten-branches rebase=add", FAR_FIELDS, *flags, *more)
        return output("llvm-objdump", "--section=.text", "--full-contents", "ours.o")

    assert code("-g") == code()


def test_exceptions_reach_their_handlers():
    steps = "".join(
        f"if (check(x - {n})) goto out; {{ Count c{{{n}}}; f(x, {n}); }}" for n in range(30)
    )
    Path("main.cpp").write_text(
        """#include <cstdio>
        static volatile int total;
        struct Count { int n; ~Count() { total = total * 3 % 1009 + n; } };
        [[gnu::noinline]] bool check(int x) { return x + total % 2 == -40; }
        [[gnu::noinline]] void f(int x, int n) { if (x == n) throw n; }
        [[gnu::noinline]] int all(int x) { try {"""
        + steps
        + """ return 1; } catch (int n) { return n; } out: total = total + 1; return 0; }
        int main() { for (int x = -45; x < 35; x++) printf("%d %d\\n", all(x), total); }"""
    )
    found = apply("shorten-branches", "main.cpp")
    assert found["cost"] < found["baseline"]
    flags = ["--driver-mode=g++"]
    assert printed_by("ours.o", flags=flags) == printed_by("main.cpp", flags=flags)


@pytest.mark.parametrize(
    ("attribute", "flags"),
    [('section(".fast")', []), ("interrupt", ["--target=riscv32-unknown-elf", "-mno-outline"])],
)
def test_a_function_whose_code_the_source_prescribes_is_left_alone(attribute, flags):
    fields = "".join(f"p[{200 + n}] = p[{210 + n}] + p[{201 + n}];" for n in range(20))
    source = f"volatile int* volatile q; ATTRIBUTE void f(void) {{ volatile int* p = q; {fields} }}"
    Path("f.c").write_text(source)
    choices = "reassign-registers shorten-branches rebase=add"
    plain = apply(choices, "f.c", "-DATTRIBUTE=", "-w", *flags)
    assert plain["cost"] < plain["baseline"]
    marked = apply(choices, "f.c", f"-DATTRIBUTE=__attribute__(({attribute}))", *flags)
    assert marked["cost"] == marked["baseline"]


@pytest.mark.parametrize("choice", ["rebase=add", "rebase=move"])
def test_a_recurring_jump_keeps_its_argument_on_the_stack(choice):
    head = """struct S { int pad[64], a, b, c, d, e, f, g, h, left; };
    #define PARAMETERS long a, long b, long c, long d, long e, long f, volatile struct S* p
    long even(PARAMETERS), odd(PARAMETERS);
    """
    Path("even.c").write_text(
        head
        + """long even(PARAMETERS) {
          if (--p->left == 0) return 0;
          p->a = p->b, p->c = p->d, p->e = p->f, p->g = p->h, p->h = p->a;
          return p->h ? 1 : odd(a, b, c, d, e, f, p);
        }"""
    )
    Path("main.c").write_text(
        head
        + """int puts(const char*); struct S s = {.left = 10000000};
        long odd(PARAMETERS) { return even(a, b, c, d, e, f, p); }
        int main(void) { return even(1, 2, 3, 4, 5, 6, &s) || puts("done") < 0; }"""
    )
    apply(choice, "even.c")
    assert printed_by("ours.o", "main.c") == "done\n"


def test_no_block_with_a_frame_goes_ahead_of_the_prologue_s_unwind_rules():
    """The prologue is shrink-wrapped, and some orders of the blocks would put a call first."""
    rng = random.Random(1)

    def stores():
        return "".join(
            f"p[{rng.randrange(2, 30)}] = {rng.randrange(1, 9)};"
            for _ in range(rng.randrange(10, 45))
        )

    Path("many.cpp").write_text(
        "void t(); void other(volatile long*);"
        + "".join(
            f"""void f{n}(long c, volatile long* q) {{
              if (!c) return other(q);
              volatile long* p = (volatile long*)q[0];
              if (!p[0]) goto out;
              {stores()} if (p[1]) {{ t(); p[9] = 1; }} {stores()} if (p[2]) {{ t(); goto out; }}
              {stores()} t();
              out: p[1] = 1;
            }}"""
            for n in range(150)
        )
    )
    Path("plan.json").write_text(json.dumps({"module": "shorten-branches"}))
    report("apply", "many.cpp", "--plan=plan.json", "-o", "ours.s", "--", *RISC_V, "-mno-outline")
    functions = Path("ours.s").read_text().split(".cfi_startproc")[1:]
    assert len(functions) == 150
    assert [text for text in functions if text.index("call\t") < text.index(".cfi_offset")] == []
