"""outline-more on WebAssembly and Thumb, with the stock link as the oracle."""

import json
import sys
from pathlib import Path

import pytest
from helpers import BUILD, CLANG, ROOT, output, report

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

PLUGIN = BUILD / "lib/passgym-plugin.so"
REGISTERS = ROOT / "benchmarks/campaign/programs/registers"
BUILTINS = "/usr/lib/llvm-14/lib/clang/14.0.6/lib/wasi/libclang_rt.builtins-wasm32.a"
WASM = [
    "--target=wasm32-wasi",
    "-Wno-deprecated",
    "--sysroot=/usr",
    "-nodefaultlibs",
    "-lc",
    BUILTINS,
]
THUMB = ["--target=arm-linux-gnueabihf", "-march=armv7-a", "-mthumb", "-static"]
RUNNERS = {WASM[0]: [sys.executable, ROOT / "benchmarks/run_wasm.py"], THUMB[0]: ["qemu-arm"]}


def saving_of_outlining(sources, flags):
    """In bytes of code. The program has to print what the stock one does."""
    Path("plan.json").write_text(json.dumps({"module": "outline-more"}))
    found = report("apply", *sources, "--plan=plan.json", "-o", "ours", "--", "-flto", *flags)
    output(*CLANG, "-Oz", "-flto", "-fuse-ld=lld", *sources, *flags, "-o", "stock")
    runner = RUNNERS[flags[0]]
    assert output(*runner, "./ours") == output(*runner, "./stock") != ""
    return found["baseline_bytes"]["code"] - found["bytes"]["code"]


@pytest.mark.parametrize("flags", [WASM, [*WASM, "-g"], THUMB], ids=["wasm", "debug", "thumb"])
def test_repeated_expressions_become_functions(flags):
    assert saving_of_outlining([REGISTERS / "expressions.c", REGISTERS / "main.c"], flags) > 50


def test_a_shared_run_keeps_only_the_facts_that_hold_at_every_site():
    def site(name, flag, alignment):
        steps = "".join(
            f"%l{n} = load volatile i32, ptr %p, align {alignment}, !range !0\n"
            f"%s{n + 1} = add {flag} i32 %s{n}, %l{n}\n"
            for n in range(6)
        )
        return f"define i32 @{name}(ptr %p, i32 %s0) minsize {{\n{steps} ret i32 %s6 }}\n"

    Path("sites.ll").write_text(
        'target triple = "wasm32"\n!passgym.linked = !{!1}\n!0 = !{i32 0, i32 9}\n!1 = !{}\n'
        + site("first", "nsw", 4)
        + site("second", "nsw", 4)
        + site("third", "", 1)
    )
    text = output("opt", f"-load-pass-plugin={PLUGIN}", "-passes=passgym-outline", "-S", "sites.ll")
    outlined = text.partition("define internal")[2]
    assert "load volatile i32, ptr %0, align 1" in outlined
    assert [word for word in ("nsw", "align 4", "!range") if word in outlined] == []


BOARD = [
    "--target=arm-none-eabi",
    "-mcpu=cortex-m4",
    "-mfloat-abi=soft",
    "-nostdlib",
    "-Wl,-e,main",
]
WORK = "g[1] = g[2] * 77 + g[4]; g[5] = g[6] ^ g[7]; g[8] = g[9] + g[10]; g[11] = g[12] - g[13];"


def twelve_functions(body, head=""):
    return (
        f"volatile int g[32]; {head}"
        + "".join(
            f"__attribute__((noinline)) int f{n}(int x) {{ {body} return x + {n}; }}"
            for n in range(12)
        )
        + f"int all(int x) {{ return {' + '.join(f'f{n}(x)' for n in range(12))}; }}"
    )


@pytest.mark.parametrize(
    ("head", "body", "flags"),
    [
        ("", f"volatile int v = x; {WORK} v = g[3]; {WORK}", ["-fstack-protector-strong"]),
        (
            """__attribute__((swiftcall, noinline)) void work(
                __attribute__((swift_context)) void* c,
                __attribute__((swift_error_result)) int** e) { if (g[0]) *e = (int*)g; }""",
            f"int* e = 0; {WORK} work(0, &e); {WORK} x += e != 0;",
            [],
        ),
        (
            "__attribute__((noinline)) void use(int* p) { g[0] += p[g[1]]; }",
            f"int p[2]; {WORK} p[0] = g[1]; p[1] = g[2]; {WORK} use(p);",
            ["-g", "-Xclang", "-fexperimental-assignment-tracking=forced"],
        ),
    ],
    ids=["stack-protector", "swift-error", "assignment-tracking"],
)
def test_a_program_that_links_still_does(head, body, flags):
    Path("main.c").write_text(twelve_functions(body, head) + "int main(void) { return all(g[0]); }")
    Path("plan.json").write_text(json.dumps({"module": "outline-more"}))
    found = report("apply", "main.c", "--plan=plan.json", "--", "-flto", *BOARD, *flags)
    assert (found["plan"]["module"], found["notes"]) == (["outline-more"], [])


def test_a_recursion_gains_no_frames():
    Path("main.c").write_text(
        twelve_functions(f"{WORK} x += walk(x - 1); {WORK}", "int walk(int);")
        + "__attribute__((noinline)) int walk(int n) { return n > 0 && all(n) > 3; }"
        + "int main(void) { return walk(g[0]); }"
    )
    Path("plan.json").write_text(json.dumps({"module": "outline-more"}))
    report("apply", "main.c", "--plan=plan.json", "-o", "ours", "--", "-flto", *THUMB)
    lines = output("llvm-objdump", "-d", "ours").split("\n\n")
    outlined = [text for text in lines if "<outlined.ir" in text.partition("\n")[0]]
    assert outlined != []
    assert [text for text in outlined if "<walk>" in text] == []
