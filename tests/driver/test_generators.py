"""The calls that Accelerate and Futhark make. The generators themselves are not run."""

from pathlib import Path

import pytest
from helpers import CLANG, ROOT, output, run
from launching import launch, launched, plain

EXAMPLES = ROOT / "examples/generators"
PROBE = ["-E", "-", "-march=native", "-mcpu=native", "-w", "-###"]
ACCELERATE = ["-O3", "-march=native", "-c", "-x", "ir", "-", "-Wno-override-module", "-fPIC"]
DOT = (EXAMPLES / "dot.ll").read_text()
CALLER = """#include <stdio.h>
float dot(long, float*, float*);
int main(void) { float x[99]; for (int i = 0; i < 99; i++) x[i] = i; printf("%g", dot(99, x, x)); }
"""


def test_accelerates_probe_gets_clangs_answer():
    ours = launch("--suggest runtime", *PROBE, input="")
    theirs = run(*CLANG, *PROBE, input="")
    assert (ours.returncode, ours.stderr) == (theirs.returncode, theirs.stderr)
    assert "-target-cpu" in ours.stderr


@pytest.mark.parametrize(
    ("options", "config", "is_reordered"),
    [
        ("", "", False),
        ("--suggest runtime", "", False),
        ("-mllvm -force-vector-width=8", "", False),
        ("--fast-math", "", True),
        ("--fast-math=reassoc,nsz -mllvm -force-vector-interleave=2", "", True),
        ("", "[[function]]\nname = 'dot'\nfast_math = true", True),
        ("", "[[function]]\nname = 'other'\nfast_math = true", False),
        ("--fast-math", "[[function]]\nname = 'd*'\nfast_math = false", False),
    ],
)
def test_accelerates_ir_is_reordered_only_on_request(options, config, is_reordered):
    Path("passgym.toml").write_text(config)
    ours = launched(options, *ACCELERATE, input=DOT)
    assert ("addps" in output("llvm-objdump", "-d", "launched.out")) == is_reordered
    if not options and not config:
        assert ours == plain(*ACCELERATE, input=DOT)
    Path("caller.c").write_text(CALLER)
    Path("dot.o").write_bytes(ours)
    plain("caller.c", "dot.o")
    assert output("./plain.out") == str(sum(i * i for i in range(99)))


@pytest.mark.parametrize(
    "options", ["--suggest runtime", "--passes '-unroll-runtime=false baseline'"]
)
def test_futharks_call_compiles_and_links(options):
    call = [EXAMPLES / "smooth.c", "-O3", "-std=c99", "-lm"]
    assert launched(options, *call) != plain(*call)
    assert output("./launched.out", "500", "7") == output("./plain.out", "500", "7")
