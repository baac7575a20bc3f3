"""Programs that a choice at one function, call or loop could break."""

import re
import warnings
from pathlib import Path

import pytest
from helpers import CLANG, output

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

X86 = ["--target=x86_64-linux-gnu"]
FILL = "static void fill(char* p, int c, long n) { for (long i = 0; i < n; i++) p[i] = c; }"


def assembly(source, flags, sites):
    """Of each function."""
    Path("a.c").write_text(source)
    with warnings.catch_warnings(action="ignore", category=passgym.InputWarning):
        passgym.apply("a.c", plan={"sites": sites}, flags=flags, output="a.s")
    return dict(re.findall(r"^(\w+):(.*?)^\.Lfunc_end", Path("a.s").read_text(), re.M | re.S))


@pytest.mark.parametrize(
    ("callee", "caller", "flags", "is_inlined"),
    [
        ("void g(void) { char b[64]; use(b); use(b); use(b); }", "", X86, True),
        ("void g(void) { char b[100000]; use(b); use(b); use(b); }", "", X86, False),
        ("void g(void) { _Alignas(64) char b[64]; use(b); use(b); use(b); }", "", X86, False),
        (
            "void g(void) { char b[64]; use(b); use(b); use(b); }",
            "__attribute__((no_stack_protector))",
            [*X86, "-fstack-protector-strong"],
            False,
        ),
        (
            '__attribute__((zero_call_used_regs("all-gpr"))) void g(void) { use(0); use(0); }',
            "",
            X86,
            False,
        ),
        ('__attribute__((no_builtin("memset"))) void g(void) { use(0); use(0); }', "", X86, False),
        (
            "__arm_locally_streaming void g(void) { use(0); use(0); use(0); }",
            "",
            ["--target=aarch64-linux-gnu", "-march=armv9-a+sme"],
            False,
        ),
    ],
)
def test_a_call_is_forced_inline_only_where_llvm_could_inline_it(callee, caller, flags, is_inlined):
    source = f"void use(char*); int x; {callee} {caller} void f(void) {{ g(); x = 1; }}"
    body = assembly(source, flags, {"f:call:g:1": "inline=always"})["f"]
    assert bool(re.search(r"\b(callq|bl)\s+g\b", body)) != is_inlined


def test_assembly_that_needs_a_constant_is_still_inlined():
    source = """
        static int add(int x, const int k) { __asm__("addl %1,%0" : "+r"(x) : "i"(k)); return x; }
        int f(int c) { return add(c, 3) + add(c, 5); }"""
    assert "$5" in assembly(source, X86, {"add": "inline=never"})["f"]


@pytest.mark.parametrize("sites", [{"fill:loop:1": "rotate"}, {"fill": "level=O2"}])
def test_memset_does_not_come_to_call_itself(sites):
    source = FILL + "void* NAME(void* p, int c, unsigned long n) { fill(p, c, n); return p; }"
    for name, calls in [("set", True), ("memset", False)]:
        body = assembly(source.replace("NAME", name), X86, sites)[name]
        assert bool(re.search(r"(callq|j\w+)\s+memset", body)) == calls


def test_a_jump_survives_a_helper_with_an_aligned_variable_and_other_sites_keep_their_choices():
    source = """
        int odd(long); extern volatile int sink;
        int work(long n) {
          _Alignas(64) volatile int b[16];
          for (int i = 0; i < 16; i++) b[i] = n * i;
          return b[n & 15] + b[(n >> 1) & 15] * b[3] / (b[2] | 1);
        }
        int even(long n) { if (!n) return 0; sink = work(n); return odd(n - 1); }
        int other(int a) { return a / 7; }"""
    bodies = assembly(source, X86, dict.fromkeys(["work", "even", "other"], "level=O2"))
    assert re.search(r"jmp\s+odd", bodies["even"])
    assert "idiv" not in bodies["other"]


def test_thumb_1_keeps_a_jump_that_minsize_would_lose():
    source = """int e(int, int, int, int);
        int f(int a, int b, int c, int d) { e(a, b, c, d); e(b, a, c, d); return e(d, c, b, a); }"""
    Path("a.c").write_text(source)
    flags = ["--target=thumbv8m.base-none-eabi", "-O2"]
    assert re.search(r"\bb\s+e\b", output(*CLANG, *flags, "-S", "a.c", "-o", "-"))
    assert re.search(r"\bb\s+e\b", assembly(source, flags, {})["f"])


@pytest.mark.parametrize("sites", [{"f": "level=O2"}, {"f:loop:1": "unroll-fully"}])
def test_floats_stay_off_the_vector_unit_of_32_bit_arm(sites):
    source = "int f(float* a) { int c = 0; for (int i = 0; i < 64; i++) c += a[i] > 0; return c; }"
    body = assembly(source, ["--target=armv7a-linux-gnueabihf", "-mfpu=neon"], sites)["f"]
    assert "vcmp.f32" in body
    assert not re.search(r"f32\s+q\d", body)


def test_another_level_calls_no_vector_maths():
    source = (
        "double sin(double); void f(double* a) { for (int i = 0; i < 64; i++) a[i] = sin(a[i]); }"
    )
    body = assembly(source, [*X86, "-fveclib=libmvec", "-fno-math-errno"], {"f": "level=O2"})["f"]
    assert "sin" in body
    assert "_ZGV" not in body


@pytest.mark.parametrize("choice", ["copy-addresses", "no-tail-calls", "without-tailcallelim"])
@pytest.mark.filterwarnings("ignore::passgym.InputWarning")
def test_a_call_that_returns_its_argument_stays_a_jump(choice):
    """As a constructor does on ARM."""
    Path("a.cc").write_text("""struct A { A(); };
        char* volatile seen; volatile int v;
        inline void* operator new(__SIZE_TYPE__, void* p) noexcept { return p; }
        A* make(char* p) { char* q = p + 8; seen = q; while (v) seen = q; return new (q) A; }""")
    flags = ["--target=armv7-linux-gnueabihf"]
    passgym.apply("a.cc", plan={"module": [choice]}, flags=flags, output="a.s")
    assert re.search(r"\bb\s+_ZN1AC1Ev", Path("a.s").read_text())
