"""Each kind of fault, beyond the programs that test_routes.py takes by every route."""

import json
import re
import shutil
from pathlib import Path

import pytest
import routes
from helpers import CLANG, DATA, ROOT, output, report, run, size
from launching import launch

import passgym
from passgym import compat
from passgym.compat.envs.llvm import make_benchmark

NO_INLINING = "baseline-early baseline-late"


def copy(folder):
    shutil.copytree(DATA / "contract" / folder, ".", dirs_exist_ok=True)


def printed(*inputs):
    output(*CLANG, "-w", *inputs, "-lm", "-pthread", "-o", "program")
    return output("./program", timeout=60)


def write(name, text):
    Path(name).write_text(text)
    return name


def test_cxx_gains_although_it_calls_what_its_library_exports():
    copy("std-string")
    result = report("suggest", "s.cpp", "-o", "s.o")
    assert result["saving"] > 0.10


def test_twins_still_merge_but_an_export_is_not_the_others_body():
    body = "(long x) { for (int i = 0; i < x; i++) note(i * x + 3), note(x / 7); return x; }"
    write("twins.c", f"void note(long); long a{body} long b{body}")
    result = report("apply", "twins.c", "--passes=baseline mergefunc", "-o", "twins.o")
    assert result["saving"] > 0.2
    assert not re.search(r"R_X86_64\S+\s+[ab]\b", output("llvm-objdump", "-r", "twins.o"))


@pytest.mark.parametrize("command", [["suggest"], ["apply", "--passes=baseline baseline"]])
def test_the_sources_own_optnone_survives_joining(command):
    copy("optnone")
    output("passgym", *command, "two.toml", "-o", "two.ll")
    assert re.search(r"call void @wipe\(", Path("two.ll").read_text())


@pytest.mark.parametrize("level", [["-O2"], ["-Oz"], ["-O0", "-Xclang", "-disable-O0-optnone"]])
def test_the_sources_own_optnone_survives_in_ir(level):
    copy("optnone")
    write("both.c", Path("key.c").read_text() + Path("wipe.c").read_text())
    output(*CLANG, *level, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "both.c")
    output("passgym", "suggest", "both.ll", "-o", "out.ll")
    assert re.search(r"call void @wipe\(", Path("out.ll").read_text())


FLOATS = """
#include <math.h>
#include <stdio.h>
static double small(double a, double b, double c) { return a * b + c; }
#define PAD sink = sink / 3 + 1; sink = sink / 5 + 2; sink = sink / 7 + 3; sink = sink / 9;
volatile int sink;
volatile double x = 0x1.cb6d1e7ae23e4p+1;
static double large(double a, double b, double c) { PAD PAD return a * b + c; }
static double power(double a, double k) { PAD PAD return pow(a, k); }
int main(void) {
  printf("%a %a\\n", small(0.1, 10, -1), small(0.3, 10, -3));
  printf("%a %a\\n", large(0.1, 10, -1), large(0.3, 10, -3));
  double wrong = 0;
  for (int i = 0; i < 20000; i++)
    wrong += power(x + i * 1e-4, 2) - (x + i * 1e-4) * (x + i * 1e-4) != 0;
  printf("%g %a\\n", wrong, power(x, 3));
  for (int i = 1; i < 4; i++) printf("%a\\n", (i * 0.1) * 10 - i);
}
"""


@pytest.mark.parametrize("flags", [[], ["-mfma"]])
@pytest.mark.parametrize(
    "passes",
    [
        NO_INLINING,
        "-inline-threshold=3000 baseline",
        "baseline-early baseline-inline unroll-up-to=16 baseline-late",
    ],
)
def test_floats_are_clangs_whatever_is_inlined_or_unrolled(passes, flags):
    if flags and " fma " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no FMA")
    write("floats.c", FLOATS)
    assert printed(routes.apply("floats.c", flags, passes)) == printed("-Oz", *flags, "floats.c")


@pytest.mark.parametrize("route", [routes.apply, routes.launcher_passes, routes.tune])
@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("check-beside-check.c", ["-O2", "-D_FORTIFY_SOURCE=2"]),
        ("check-beside-dynamic.c", ["-O2", "-D_FORTIFY_SOURCE=3"]),
        ("jump-beside-jump.c", []),
        ("loop-beside-recursion.c", []),
        ("pow-of-difference.c", []),
    ],
)
def test_what_inlining_gives_the_reference_is_kept_site_by_site(name, flags, route):
    copy("sites")
    main = ["-w", *Path().glob(f"main-{name}"), "-lm", "-o", "program"]
    outcomes = []
    for inputs in [["-Oz", *flags, name], [route(name, flags, NO_INLINING)]]:
        output(*CLANG, *inputs, *main)
        result = run("./program")
        outcomes.append((result.returncode, result.stdout))
    assert outcomes[0] == outcomes[1]


def test_a_function_in_its_own_section_needs_no_helper_that_the_reference_does_without():
    copy("sites")
    flags = ["-O2", "--target=thumbv7m-none-eabi"]
    lib = routes.through_launcher("--objective size", "division-in-section.c", flags)
    assert output("llvm-nm", "--undefined-only", lib) == ""


def test_a_stored_pipeline_meets_a_new_inline_function():
    copy("edited-source")
    routes.project("a.c", [], "")
    assert "opening" in Path("passgym.toml").read_text()
    shutil.copy("edited.c", "a.c")
    result = launch("", "-Oz", "a.c", "-o", "program")
    assert (result.returncode, result.stderr) == (0, "")


DEAD_CALL = """
void only_in_debug_builds(void);
static void read_level(int* level) { *level = 0; }
int main(int n, char** v) { read_level(&n); if (n) only_in_debug_builds(); return 0; }
"""


@pytest.mark.parametrize("route", [routes.apply, routes.launcher_passes, routes.tune])
def test_a_call_that_clang_removes_is_not_left_to_the_linker(route):
    write("dead.c", DEAD_CALL)
    assert printed(route("dead.c", [], NO_INLINING)) == ""


def test_the_gym_neither_pays_for_a_breach_nor_writes_it():
    write("dead.c", DEAD_CALL)
    env = passgym.PassEnv(objective="size", actions=NO_INLINING.split())
    env.reset(options={"program": "dead.c"})
    env.multistep([0, 1])
    assert env.cost() >= env.baseline_cost()
    with pytest.raises(passgym.CompilerError, match="needs only_in_debug_builds to link"):
        env.write("dead.o")
    assert not Path("dead.o").exists()


@pytest.mark.parametrize("method", ["write_ir", "write_bitcode"])
def test_the_compatibility_layer_does_not_write_a_breach(method):
    write("dead.c", DEAD_CALL)
    env = compat.make("llvm-v0")
    env.reset(benchmark=make_benchmark("dead.c"))
    with pytest.raises(passgym.CompilerError, match="needs only_in_debug_builds to link"):
        getattr(env, method)("dead")
    assert not Path("dead").exists()
    env.send_param("llvm.apply_baseline_optimizations", "-Oz")
    output(*CLANG, "-x", "ir", getattr(env, method)("dead"), "-o", "program")
    assert output("./program") == ""


HARDENED = ["-g", "-O2", "-D_FORTIFY_SOURCE=2", "-fstack-protector-strong"]


def test_a_hardened_build_gets_its_objective_without_a_word():
    write("copy.c", "#include <string.h>\nchar to[200]; void f(char* s) { strncpy(to, s, 100); }")
    shutil.copytree(ROOT / "examples/cmake-project/src", "src")
    for source in ["copy.c", "src/parser.cpp", "src/main.cpp"]:
        result = launch("--objective size", *HARDENED, "-c", source)
        assert (result.returncode, result.stderr) == (0, "")


def test_a_project_is_tuned_although_a_file_links_only_at_its_own_level():
    shutil.copy(DATA / "dead-at-O2.c", "dead.c")
    write("Makefile", "dead: dead.o\nclean:\n\trm -f dead dead.o\nCFLAGS = -O2 -w\n")
    assert "needs missing to link" in launch("--objective size", "-O2", "-w", "-c", "dead.c").stderr
    output("passgym", "project", "tune", "--budget=4", "--jobs=1", "--check=make dead")
    assert output("make", "-B", "-s", "CC=passgym-cc") == ""


def test_a_suggestion_with_no_try_is_judged_too():
    write("dead.c", DEAD_CALL)
    command = report("suggest", "dead.c", "--tries=0")["command"]
    output("bash", "-o", "pipefail", "-c", command)
    assert printed("dead.o") == ""


@pytest.mark.parametrize("flag", ["--coverage", "-fprofile-instr-generate", "-fsanitize=address"])
def test_an_objective_alone_still_goes_with_clangs_instrumentation(flag):
    shutil.copy(DATA / "clamp.c", ".")
    result = launch("--objective size", "-O2", flag, "-c", "clamp.c")
    assert (result.returncode, result.stderr) == (0, "")
    output(*CLANG, "-Oz", flag, "-c", "clamp.c", "-o", "plain.o")
    assert size("clamp.o") == size("plain.o")


def test_deleting_the_exports_is_no_saving():
    shutil.copy(DATA / "inventory.c", ".")
    result = report("apply", "inventory.c", "--passes=baseline,internalize,globaldce")
    assert result["saving"] == 0
    assert result["notes"] == ["internalize is left out: it changes what the program exports"]

    actions = ["internalize", "globaldce"]
    env = passgym.PassEnv(objective="size", actions=actions, start="baseline")
    env.reset(options={"program": "inventory.c"})
    assert [env.step(action)[1] for action in (0, 1)] == [0, 0]
    tuned = passgym.tune("inventory.c", actions=actions, budget=10)
    assert "internalize" not in tuned.passes


@pytest.mark.parametrize(
    ("folder", "passes", "note"),
    [
        ("long-double", "baseline -enable-ipra", "-enable-ipra is left out for add"),
        ("own-address", "baseline mergefunc", "mergefunc is left out for on_write"),
        ("own-address", "baseline internalize", "internalize is left out"),
        (
            "tail-calls",
            "baseline function(passgym-attribute<no-tail-calls>)",
            "no-tail-calls is left",
        ),
    ],
)
def test_apply_and_the_launcher_say_what_they_leave_out(folder, passes, note):
    copy(folder)
    assert note in run("passgym", "apply", "lib.c", f"--passes={passes}").stderr
    warning = launch(f"--passes={json.dumps(passes)}", "-Oz", "-c", "lib.c").stderr
    assert warning.startswith(f"passgym-cc: warning: lib.c: {note}")


def test_ipra_still_serves_local_callees_beside_one_that_it_must_leave():
    copy("long-double")
    local = """
    __attribute__((noinline)) static long step(long x) { return x * x + (x >> 3); }
    long walk(long a, long b, long c, long d) { return step(a) + step(b) * c + step(c) * d + a; }
    """
    write("lib.c", Path("lib.c").read_text() + local)
    plain = size(routes.apply("lib.c", [], "baseline"))
    assert size(routes.apply("lib.c", [], "baseline -enable-ipra")) < plain
    assert printed("main.c", "lib.o") == "sum=55 squares=385\n"


WRAPPED_JUMP = """
int step(long left);
static int go_on(long left) { if (left > 0) { step(left - 1); return 1; } return 0; }
void even(long left) { go_on(left); }
void odd(long left) { go_on(left - 1); }
int twice(long left) { return go_on(left - 2) * 2; }
"""


@pytest.mark.parametrize("options", ["--objective size", "--suggest size"])
def test_a_jump_that_only_the_users_level_makes_stays_without_giving_up_the_file(options):
    padding = "for (int i = 0; i < left % 3; i++) sink = sink * i + left / 7; if (left > 0)"
    write("lib.c", "volatile int sink;" + WRAPPED_JUMP.replace("if (left > 0)", padding))
    main = "void even(long); int step(long n) { return ((int (*)(long))even)(n); }"
    write("main.c", main + "int main(void) { even(5000000); return 0; }")
    output(*CLANG, "-O2", "-w", "main.c", "-c")
    output(*CLANG, "-Oz", "lib.c", "main.o", "-o", "program")
    assert run("./program").returncode != 0
    result = launch(options, "-O2", "-c", "lib.c")
    assert (result.returncode, result.stderr) == (0, "")
    assert printed("lib.o", "main.o") == ""


SUM = """
#include <stdio.h>
float x[200];
__attribute__((noinline)) float dot(int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * x[n - 1 - i];
  return sum;
}
int main(int n, char** v) {
  for (int i = 0; i < 200; i++) x[i] = (float)n / (i + 3);
  for (int i = 150; i < 200; i++) printf("%a ", dot(i));
}
"""


@pytest.mark.parametrize(
    "passes", ["sroa", "baseline-early baseline-inline width=16 baseline-late"]
)
def test_a_sum_of_products_rounds_as_clangs_vectoriser_leaves_it(passes):
    write("sum.c", SUM)
    flags = ["--target=aarch64-linux-gnu"]
    routes.command("apply", "sum.c", flags, "--objective=cycles", f"--passes={passes}")
    sums = []
    for inputs in ["sum.o", "sum.c"]:
        output(*CLANG, *flags, "-O3", "-fuse-ld=lld", "-static", inputs, "-o", "program")
        sums.append(output("qemu-aarch64", "./program"))
    assert sums[0] == sums[1]


STAGES = "baseline-early baseline-inline"
NEON = ["--target=arm-linux-gnueabihf", "-mcpu=cortex-a9", "-mfpu=neon"]
AARCH64 = ["--target=aarch64-linux-gnu"]
MISCOMPILED = [
    ("attributor-select", "size", "baseline-early attributor-light baseline"),
    ("flatten-cfg-poison", "size", "sroa flatten-cfg baseline"),
    ("separate-wrap", "size", "baseline separate-const-offset-from-gep"),
    ("separate-trunc", "size", "sroa separate-const-offset-from-gep baseline"),
    ("lsv-stride", "size", "sroa load-store-vectorizer baseline"),
    ("hoist-range", "size", "baseline-early gvn-hoist baseline-inline baseline-late"),
    ("merge-wrap-flags", "size", "baseline-early mergefunc baseline"),
    ("stores-of-two-types", "size", "baseline -misched=ilpmin", *AARCH64),
    ("stores-of-two-types", "size", "baseline -pre-RA-sched=list-burr", *AARCH64),
    ("vectorize-unrotated", "cycles", "sroa loop-vectorize", *AARCH64),
    ("checked-division", "size", NO_INLINING),
    ("division-after-call", "size", "baseline -pre-RA-sched=list-burr"),
    ("division-after-call", "size", "baseline gvn", *NEON),
    ("unpredicated-move", "size", "mem2reg", NEON[0], "-mcpu=exynos-m3", "-mthumb"),
    ("sink-alloca", "size", "baseline sink"),
    (
        "no-float-atomic",
        "size",
        "function(passgym-attribute<no-float>) baseline",
        "-march=x86-64-v3",
    ),
    ("neon-vector", "size", "baseline scalarizer", *NEON),
    ("neon-denormal", "cycles", "-slp-threshold=-20 baseline", *NEON),
    ("partial-section", "cycles", "baseline partial-inliner"),
    ("fuse-rows", "cycles", f"{STAGES} fuse-loops baseline-late"),
    ("fuse-scalar", "cycles", f"{STAGES} fuse-loops baseline-late"),
    ("flatten-reload", "cycles", f"{STAGES} flatten-loops baseline-late"),
    ("interchange-anyof", "cycles", f"{STAGES} interchange-always baseline-late"),
    ("interchange-atomic", "cycles", f"{STAGES} interchange-always baseline-late"),
    (
        "interchange-triangle",
        "cycles",
        "baseline-early interchange-early baseline-inline baseline-late",
    ),
    ("jam-affine", "cycles", f"{STAGES} jam=4 baseline-late"),
    ("jam-scatter", "cycles", f"{STAGES} jam=4 baseline-late"),
]


@pytest.mark.parametrize("case", MISCOMPILED, ids=lambda case: case[0])
def test_a_pass_keeps_off_the_programs_that_it_would_miscompile(case):
    name, objective, passes, *flags = case
    source = shutil.copy(DATA / f"miscompiled/{name}.c", ".")
    lib = routes.command("apply", source, flags, f"--objective={objective}", f"--passes={passes}")
    output(*CLANG, "-fuse-ld=lld", "-static", *flags, lib, "-lm", "-o", "program")
    emulator = ["qemu-arm"] if NEON[0] in flags else ["qemu-aarch64"] if flags == AARCH64 else []
    assert run(*emulator, "./program").returncode == 0


def test_a_profile_moves_no_store_into_a_cold_block():
    for suffix in [".c", ".toml"]:
        shutil.copy(DATA / f"miscompiled/profile-loop-sink{suffix}", ".")
    arguments = ["--objective=runtime", "--passes=profile baseline"]
    lib = routes.command("apply", "profile-loop-sink.toml", [], *arguments)
    output(*CLANG, lib, "-o", "program")
    assert run("./program", "takes the cold path").returncode == 0


MATMUL = """
void multiply(float (*restrict c)[64], float (*restrict a)[64], float (*restrict b)[64]) {
  for (int i = 0; i < 64; i++) for (int j = 0; j < 64; j++) for (int k = 0; k < 64; k++)
    c[i][j] += a[i][k] * b[k][j];
}
void columns(long n, float* restrict a) {
  for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) a[i * n + j] *= 3;
}
"""


@pytest.mark.parametrize("action", ["interchange-early", "jam=4"])
def test_nests_that_are_free_of_order_are_still_transformed(action):
    write("nests.c", MATMUL)
    before = "baseline-early" if action == "interchange-early" else STAGES
    results = [
        report("apply", "nests.c", "--objective=cycles", f"--passes={before} {step}", "-o", name)
        for step, name in [(action, "with.ll"), ("tidy", "without.ll")]
    ]
    assert results[0]["notes"] == []
    assert results[0]["cost"] != results[1]["cost"]
