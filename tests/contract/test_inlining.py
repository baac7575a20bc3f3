"""Programs that work only while certain calls are inlined, or are not."""

import re
from pathlib import Path

import pytest
from helpers import CLANG, output
from launching import launch

import passgym

pytestmark = [
    pytest.mark.usefixtures("in_a_new_directory"),
    pytest.mark.filterwarnings("ignore::passgym.InputWarning"),
]

LOOP = (
    "volatile long left = 10000000; void f(void); {callee} void f(void) {{ if (left--) {call}; }}"
)
LOOP += " int main(void) {{ f(); }}"
RECURSION = """volatile int sink, depth = 1000; char* volatile keep; void g(int);
    void work(int n) {{ {frame}; keep = p; keep[0] = 1; sink = keep[0]; sink = 2; sink = 3; }}
    void f(int n) {{ work(60000); g(n); sink = n; }}
    __attribute__((noinline)) void g(int n) {{ if (n) f(n - 1); sink = n; }}
    int main(void) {{ f(depth); }}"""
NINE = ", ".join(f"double a{i}" for i in range(9))

# Each with its flags and the calls to decide.
MUST_INLINE = {
    "floor": (
        "static int g(double x) { return __builtin_floor(x); }"
        " int main(void) { return g(2.5) + g(3.5) - 5; }",
        [],
        ["main:call:g:1", "main:call:g:2"],
    ),
    "fmod": (
        "static double g(double a, double b) { return __builtin_fmod(a, b); }"
        " int main(void) { return g(5, 3) + g(7, 4) - 5; }",
        ["-fno-math-errno"],
        ["main:call:g:1", "main:call:g:2"],
    ),
    "wide atomic": (
        "__int128 w; static int g(int bits) { return bits > 64; }"
        " int main(void) { return g(32) || !g(128) ? __atomic_load_n(&w, 5) : 0; }",
        ["-w"],
        ["main:call:g:1", "main:call:g:2"],
    ),
    **{
        name: (LOOP.format(callee=callee, call=call), [], ["f:call:g:1"])
        for name, callee, call in [
            (
                "long double",
                "volatile long double s; static void g(long double x) { s = x; f(); }",
                "g(left)",
            ),
            (
                "by value",
                "struct S { long a[3]; } s; volatile long t; void g(struct S s) { t = *s.a; f(); }",
                "g(s)",
            ),
            (
                "nine doubles",
                f"volatile double s; void g({NINE}) {{ s = a8; f(); }}",
                "g(1, 1, 1, 1, 1, 1, 1, 1, 1)",
            ),
            (
                "ms_abi",
                "volatile int s; __attribute__((ms_abi)) void g(int x) { s = x; f(); }",
                "g(1)",
            ),
        ]
    },
}
MUST_NOT_INLINE = {
    "maths by pointer": (
        r"""#include <math.h>
        #include <stdio.h>
        void g(float (*f)(float), float x) { printf("%a\n", f(x)); fflush(stdout); fflush(stderr); }
        int main(void) { g(tanhf, 0.3f); g(log10f, 0.7f); }""",
        ["main:call:g:1", "main:call:g:2"],
    ),
    "alloca": (RECURSION.format(frame="char* p = __builtin_alloca(n)"), ["f:call:work:1"]),
    "array": (RECURSION.format(frame="char p[60000]"), ["f:call:work:1"]),
}


def objects(source, flags, module, sites):
    """Those of `apply` and of the launcher."""
    Path("a.c").write_text(source)
    plan = {"module": module, "sites": sites}
    assert passgym.apply("a.c", plan=plan, flags=flags, output="applied.o").failure is None
    lines = ["[default]", "opening = 'baseline'", f"module = '{module}'", "[default.sites]"]
    lines += [f"'{site}' = '{choice}'" for site, choice in sites.items()]
    Path("passgym.toml").write_text("\n".join(lines))
    assert launch("", "-Oz", *flags, "-c", "a.c", "-o", "launched.o").returncode == 0
    return ["applied.o", "launched.o"]


def printed(*arguments):
    output(*CLANG, *arguments, "-o", "program")
    return output("./program")


@pytest.mark.parametrize("choice", ["inline=no", "inline=never"])
@pytest.mark.parametrize("name", MUST_INLINE)
def test_a_call_that_stays_breaks_no_link_and_no_loop(name, choice):
    source, flags, sites = MUST_INLINE[name]
    for built in objects(source, flags, "", dict.fromkeys(sites, choice)):
        assert printed(built) == printed("-Oz", *flags, "a.c")


@pytest.mark.parametrize("choice", ["inline=yes", "inline=always", "level=O2"])
@pytest.mark.parametrize("name", MUST_NOT_INLINE)
def test_more_inlining_changes_no_float_and_overflows_no_stack(name, choice):
    source, sites = MUST_NOT_INLINE[name]
    plan = (choice, {}) if "level" in choice else ("", dict.fromkeys(sites, choice))
    for built in objects(source, [], *plan):
        assert printed(built, "-lm") == printed("-Oz", "a.c", "-lm")


@pytest.mark.parametrize("plan", [("level=O2", {}), ("", {"go:call:erase:1": "inline=yes"})])
def test_code_that_is_called_through_a_pointer_stays_in_its_section(plan):
    source = """volatile int r; void other(void);
        __attribute__((section(".ram"))) void erase(void) {
          r = 0x1234; r = 1; r = 2; r = 3; r = 4; r = 5; r = 6;
        }
        static void run(void (*f)(void)) { f(); }
        void go(void) { run(erase); run(other); }"""
    for built in objects(source, [], *plan):
        code = output("llvm-objdump", "-d", built)
        assert len(re.findall(r"\$0x1234", code)) == 1


def undefined(built):
    return set(output("llvm-nm", "-uj", built).split())


V6M = ["--target=thumbv6m-none-eabi", "-ffreestanding"]
RV32I = ["--target=riscv32-none-elf", "-march=rv32i", "-ffreestanding"]
I386 = ["-m32", "-ffreestanding", "-fno-pic"]
HELPERS = {
    "division": ("unsigned", "x / n", V6M),
    "wide division": ("unsigned long long", "x / n", I386),
    "wide shift": ("unsigned long long", "x << n", I386),
    "128 bits": ("unsigned __int128", "x % n", []),
    "multiplication": ("unsigned", "x * n", RV32I),
    "address": ("unsigned", "x + (unsigned)((struct { char a[1234]; }*)8 + n)", RV32I),
    "soft float": ("unsigned", "x + (unsigned)(n * 1.5f)", V6M),
    "double": (
        "unsigned",
        "x + (unsigned)(n * 1.1)",
        ["--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4", "-ffreestanding"],
    ),
    "trailing zeros": ("unsigned", "x + __builtin_ctz(n)", RV32I),
    "leading zeros": ("unsigned", "x + __builtin_clz(n)", V6M),
    "atomic": ("unsigned", "n == 6 ? __atomic_fetch_add((int*)x, 1, 5) : x", [*V6M, "-w"]),
}


@pytest.mark.parametrize("name", HELPERS)
def test_a_call_that_stays_needs_no_helper_of_the_compiler(name):
    kind, value, flags = HELPERS[name]
    source = f"""typedef {kind} T; static inline __attribute__((always_inline)) T g(T x, T n) {{
        return {value}; }} T f(T x) {{ return g(x, 8); }} T h(T x) {{ return g(x, 4); }}"""
    sites = dict.fromkeys(["f:call:g:1", "h:call:g:1"], "inline=never")
    for built in objects(source, flags, "", sites):
        assert undefined(built) == set()
    Path("b.c").write_text(source.replace("always_inline", "noinline"))
    output(*CLANG, "-Oz", *flags, "-c", "b.c")
    assert undefined("b.o") != set()


def test_a_helper_that_the_reference_calls_leaves_the_choice_open():
    source = """static unsigned g(unsigned a, unsigned b) { return a / b; }
        unsigned f(unsigned x) { return g(x, 8); } unsigned h(unsigned x) { return 99 / x; }"""
    for built in objects(source, V6M, "", {"g": "inline=never"}):
        assert "g" in output("llvm-nm", "-j", built).split()


@pytest.mark.parametrize("value", ["x << n", "x / 10"])
def test_a_mark_for_size_brings_no_helper_into_a_build_at_another_level(value):
    Path(
        "a.c"
    ).write_text(f"""unsigned long long f(unsigned long long x, int n) {{ return {value}; }}
        void fill(int* p, int n) {{ while (n--) *p++ = n * n; }}""")
    sizes = {}
    for level in ("-Oz", "-O2"):
        output(*CLANG, level, *I386, "-c", "a.c", "-o", f"plain{level}.o")
        sizes[level] = int(output("llvm-size", f"plain{level}.o").splitlines()[1].split()[0])
    assert undefined("plain-Oz.o") != set() == undefined("plain-O2.o")
    result = passgym.apply("a.c", passes="baseline", flags=["-O2", *I386], output="applied.o")
    assert undefined("applied.o") == set()
    assert result.cost < sizes["-O2"]


@pytest.mark.parametrize(
    "plan", [("", {"_start:call:put:1": "inline=no"}), ("", {"put": "inline=never"})]
)
def test_the_x87_drops_its_excess_precision_where_the_reference_does(plan):
    source = """volatile float a = 1, b = 3; volatile double out; void put(float x) { out = x; }
        void _start(void) {
          put(a / b);
          __asm__ volatile("int $0x80" :: "a"(1), "b"(out == (double)(1.0f / 3)));
        }"""
    flags = [*I386, "-march=i686"]
    built = objects(source, flags, *plan)
    output(*CLANG, "-Oz", *flags, "-c", "a.c")
    for each in built:
        assert code_of(each) == code_of("a.o")


def code_of(built):
    return output("llvm-objdump", "-d", built).partition("Disassembly")[2]


def test_x87_code_takes_no_option_but_its_neighbours_take_choices():
    source = """double f(double* p) { return p[0] * p[1] + p[2] / p[3]; }
        int g(int* p, int n) { int s = 0; while (n--) s += *p++; return s; }"""
    flags = [*I386, "-march=i686"]
    Path("a.c").write_text(source)
    output(*CLANG, "-Oz", *flags, "-c", "a.c")
    for built in objects(source, flags, "-disable-lsr -pre-RA-sched=list-burr", {}):
        assert code_of(built) == code_of("a.o")
    for built in objects(source, flags, "", {"g": "level=O2"}):
        assert code_of(built) != code_of("a.o")
        assert code_of(built).partition("ret")[0] == code_of("a.o").partition("ret")[0]


def with_helper_replaced(*library):
    """What the library's `api` returns in a program that has a `helper` of its own."""
    Path("main.c").write_text(r"""#include <stdio.h>
        int api(int); int helper(int x) { return 1000; }
        int main(void) { printf("%d", api(0)); }""")
    output(*CLANG, "-shared", *library, "-o", "libp.so")
    return printed("main.c", "./libp.so")


LIBRARIES = {
    "left to the loader": "s = 1; s = 2; s = 3; s = 4; s = 5; s = 6; s = 7; s = 8; return s - 8;",
    "inlined": "return s;",
}


@pytest.mark.parametrize("choice", ["inline=yes", "inline=always", "inline=no", "inline=never"])
@pytest.mark.parametrize("call", ["helper()", "through(helper)"])
@pytest.mark.parametrize("name", LIBRARIES)
def test_a_program_replaces_an_export_of_a_library_just_where_the_reference_lets_it(
    name, call, choice
):
    source = f"""volatile int s; int helper(void) {{ {LIBRARIES[name]} }}
        static int through(int (*f)(void)) {{ return f(); }} int api(void) {{ return {call}; }}"""
    sites = {f"api:call:{call.partition('(')[0]}:1": choice}
    for built in objects(source, ["-fPIC"], "", sites):
        assert with_helper_replaced(built) == ("0" if name == "inlined" else "1000")
    assert with_helper_replaced("-Oz", "-fPIC", "a.c") == with_helper_replaced(built)


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (
            "struct S { int a[3]; }; int f(struct S* p, struct S* q) { return p - q; }",
            [*V6M, "-O2"],
        ),
        (
            "struct S { int a[3]; }; int f(struct S* p, struct S* q) { return p - q; }",
            [*RV32I, "-Os"],
        ),
        ("double f(double x) { return __builtin_powi(x, 31); }", ["-O2"]),
        (
            "typedef unsigned long long T; static T g(T x, int n) { return x << n; }"
            " T f(T x, int n) { return g(x, n & 31); }",
            [*I386, "-Oz"],
        ),
        (
            "static unsigned g(unsigned x, unsigned n) { return x / n; } int h(int a, int b) {"
            " return a / b; } unsigned f(unsigned x) { return g(x, 8) + g(x + 1, 4); }",
            [*V6M, "-Oz"],
        ),
    ],
)
def test_the_helpers_are_those_that_the_back_end_really_calls(source, flags):
    Path("a.c").write_text(source)
    output(*CLANG, *flags, "-c", "a.c")
    sites = {"g": "inline=never"} if " g(" in source else {}
    assert passgym.apply("a.c", plan={"sites": sites}, flags=flags, output="b.o").failure is None
    assert undefined("b.o") == undefined("a.o")


STORES = "".join(f"s = {n}; " for n in range(40))
BOUND_BOTH_WAYS = {
    "inlined in one caller": f"""int helper(int x) {{ if (x > 5) {{ {STORES} }} return x; }}
        static int through(int x) {{ return helper(x); }}
        int api(int x) {{ return through(1); }} int other(int x) {{ return through(x); }}""",
    "a pointer that may be inlined": f"""
        int helper(int x) {{ if (x > 5) {{ {STORES[:70]} }} return x; }}
        static int through(int (*f)(int), int x) {{ return f(x); }}
        int api(int x) {{ return through(helper, x); }}
        int other(int x) {{ return helper(x) + 1; }}""",
    "a pointer that is inlined": """int helper(int x) { return s; } int (*keep)(int) = helper;
        static int through(int (*f)(int)) { return f(1); }
        int api(int x) { return through(helper); }
        int other(int (*f)(int)) { return through(f); }""",
}


@pytest.mark.parametrize("plan", [("level=O2", {}), ("", {"through": "inline=never"})])
@pytest.mark.parametrize("name", BOUND_BOTH_WAYS)
def test_each_use_of_an_export_is_bound_as_in_the_reference(name, plan):
    for built in objects("volatile int s;" + BOUND_BOTH_WAYS[name], ["-fPIC"], *plan):
        assert with_helper_replaced(built) == with_helper_replaced("-Oz", "-fPIC", "a.c")


@pytest.mark.parametrize("passes", ["baseline,strip", "strip-nondebug,baseline"])
def test_a_recursion_is_known_again_once_names_are_stripped(passes):
    Path("a.c").write_text("""static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        int f(int n) { return fib(n) + 1; }""")
    assert passgym.apply("a.c", passes=passes, output="a.o").failure is None
    assert "fib" not in output("llvm-nm", "a.o")


def test_asking_the_back_end_prints_nothing():
    Path("a.c").write_text("""struct S { int a[99]; };
        double f(double a, struct S* p, struct S* q) { *p = *q;
        return a * a + __builtin_fabs(a); }""")
    Path("passgym.toml").write_text("[default]\npasses = 'baseline,gvn'\n")
    result = launch("", "--target=riscv64-linux-gnu", "-march=rv64gc", "-Oz", "-c", "a.c")
    assert (result.returncode, result.stderr) == (0, "")
