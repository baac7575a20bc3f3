"""Programs that lose one jump, while another jump or recursion of the same function stays."""

from pathlib import Path

import pytest
from episodes import finish
from helpers import CLANG, output, run

import passgym

pytestmark = pytest.mark.filterwarnings("ignore::passgym.InputWarning")

MAIN = """int step(int); volatile int sink; void use(void* p) {}
int back(int n) { return step(n); }
int main(void) { step(30000000); }"""
DECLARATIONS = "int step(int), back(int); void use(void*); extern volatile int sink;"
STEP = "int step(int n) {{ if (n == 0) return 0; if (n == 7) {{ {stays} }} {lost} }}"
JUMP, RECURSION = "back(0); return back(3);", "sink = step(3); return 2;"
# Clang misses these, so that one more miss is not a new kind of thing for the function.
NEAR_JUMP = "if (sink == 1) return back(2) ^ 5; if (sink == 2) { int m; use(&m); return back(1); }"
NEAR_RECURSION = "if (sink == 1) return step(2) / 5;"
BULK = "sink = 1; sink = 2; sink = 3; sink = 4;"

# Each has a helper, the code that stays, the code at risk, and whether it is lost by inlining.
PROGRAMS = {
    "address": ("static int go(int* p) { return back(*p - 1); }", JUMP, "return go(&n);", False),
    "self": ("static int go(int* p) { return step(*p - 1); }", RECURSION, "return go(&n);", False),
    "captured": (
        "static void go(int** p, int* q) { *p = q; }",
        JUMP,
        "int* p; go(&p, &n); return back(*p - 1);",
        False,
    ),
    "accumulator": (
        f"void go(int n) {{ use(&n); {BULK} }}",
        RECURSION,
        "go(n); return 1 + step(n - 1);",
        True,
    ),
    "byval": (
        f"struct S {{ long a[4]; }} all; void go(struct S s) {{ use(&s); {BULK * 3} }}",
        JUMP,
        "go(all); return back(n - 1);",
        True,
    ),
    "shared helper": (
        "int three = 3; static int go(int* p) { return back(*p); }",
        "sink = 0; return go(&three);",
        "n--; return go(&n);",
        False,
    ),
}
PROGRAMS |= {
    f"{name} beside misses": (
        helper,
        (NEAR_RECURSION if stays == RECURSION else NEAR_JUMP) + stays,
        *rest,
    )
    for name, (helper, stays, *rest) in PROGRAMS.items()
}


@pytest.fixture(params=PROGRAMS)
def is_lost_by_inlining(request):
    helper, stays, lost, by_inlining = PROGRAMS[request.param]
    Path("a.c").write_text(DECLARATIONS + helper + STEP.format(stays=stays, lost=lost))
    Path("main.c").write_text(MAIN)
    assert exit_status("a.c") == 0
    return by_inlining


def exit_status(library):
    output(*CLANG, "-Oz", "main.c", library, "-o", "program")
    return run("./program").returncode


def test_the_inliner_is_not_overruled_there(is_lost_by_inlining):
    env = passgym.InlineEnv()
    info = env.reset(options={"program": "a.c"})[1]
    assert "left_out" not in finish(env, info, lambda _: int(is_lost_by_inlining))[-1][1]
    env.write("a.o")
    assert exit_status("a.o") == 0


def test_no_plan_loses_the_jump(is_lost_by_inlining):
    plans = [
        {"sites": {"go": "inline=never"}},
        {"sites": {"step:call:go:1": "inline=never"}},
        {"opening": ["baseline-early", "baseline-late"]},
        {"opening": ["baseline-early", "baseline-simplify", "baseline-late"]},
    ]
    if is_lost_by_inlining:
        plans = [{"sites": {"go": "inline=always"}}, {"module": "-inline-threshold=3000"}]
    for plan in plans:
        assert passgym.apply("a.c", plan=plan, output="a.o").failure is None
        assert exit_status("a.o") == 0, plan


FLAG = "static int go(int n, int log) {{ int r = {callee}(n); if (log) sink = r; return r; }}"
NOISY = FLAG.format(callee="back") + "int noisy(int n) { return go(n, 1); }"
SEVEN = "(int a, int b, int c, int d, int e, int f, int n)"

# Each has what comes before `step`, the code that stays, and the code at risk.
JUMPS_FROM_PASSES = {
    "flag": (NOISY, JUMP, "return go(n - 1, 0);"),
    "flag in a loop": (
        FLAG.format(callee="step"),
        "sink = go(3, 1); return 2;",
        "return go(n - 1, 0);",
    ),
    "flag beside a pointer": (
        NOISY + "int (*hook)(int) = back;",
        "return hook(3);",
        "return go(n - 1, 0);",
    ),
    "dead store": ("int g;", JUMP, "int r = back(n - 1); g = g; return r;"),
    "known pointer": (
        "static int go(int (*f)(int), int* p) { return f(*p - 1); }"
        "static int up(int n) { return n; }",
        f"if (sink) return go(up, &n); {JUMP}",
        "return go(back, &n);",
    ),
    "convention": (
        "__attribute__((preserve_none)) int go(int n) { return back(n); }",
        JUMP,
        "return go(n - 1);",
    ),
    "fewer copies": (
        "static int half(int n, int d) { return step(n) / d; }"
        "static int go(int* p) { return step(*p - 1); }",
        "if (sink == 1) return half(2, 5); if (sink) return half(1, sink);"
        "sink = 2; return half(1, 8);",
        "return go(&n);",
    ),
}
WHOLE_PROGRAMS = {
    name: (DECLARATIONS + helper + STEP.format(stays=stays, lost=lost), MAIN)
    for name, (helper, stays, lost) in JUMPS_FROM_PASSES.items()
} | {
    "result in memory": (
        "struct S { long a[4]; } step(int); static struct S go(int n) { return step(n - 1); }"
        "struct S step(int n) { if (!n) return (struct S){0}; return go(n); }",
        "struct S { long a[4]; } step(int); int main(void) { step(30000000); }",
    ),
    "argument on the stack": (
        f"void step{SEVEN}; void go{SEVEN} {{ step(a, b, c, d, e, f, n); }}"
        f"void step{SEVEN} {{ if (n) go(a, b, c, d, e, f, n - 1); }}",
        f"void step{SEVEN}; int main(void) {{ step(0, 0, 0, 0, 0, 0, 30000000); }}",
    ),
    "cast": (
        "long back(int); static long go(int* p) { return back(*p - 1); }"
        "void* step(int n) { return (void*)go(&n); }",
        "void exit(int), *step(int); long back(int n) { if (!n) exit(0); return (long)step(n); }"
        "int main(void) { step(30000000); }",
    ),
}


@pytest.mark.parametrize("name", WHOLE_PROGRAMS)
def test_a_jump_that_clang_s_passes_bring_about_needs_none_of_the_plan_s(name):
    for path, text in zip(("a.c", "main.c"), WHOLE_PROGRAMS[name], strict=True):
        Path(path).write_text(text)
    assert exit_status("a.c") == 0
    for plan, flags in [
        ({"sites": {"go": "inline=never"}}, []),
        ({"opening": ["sroa"]}, ["-g", "-gno-inline-line-tables"]),
    ]:
        assert passgym.apply("a.c", plan=plan, flags=flags, output="a.o").failure is None
        assert exit_status("a.o") == 0, plan
