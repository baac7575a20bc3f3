"""The choice reassign-registers, with plain clang's program and LLVM's verifier as the oracles."""

import json
from pathlib import Path

import pytest
from helpers import CLANG, ROOT, output, report, run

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
    ours = Path("ours.o").read_bytes()
    Path("ours.o").unlink()
    replay = run("sh", "-c", f"{found['command']} -mllvm -verify-machineinstrs")
    assert (replay.returncode, replay.stderr) == (0, "")
    assert Path("ours.o").read_bytes() == ours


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
