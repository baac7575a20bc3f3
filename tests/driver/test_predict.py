"""A policy that decides inside one compile or link, through the launcher and with stock flags."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import BUILD, CLANG, DATA, output, report, run, size
from launching import launch, launched, plain

PREDICT = "--predict size"
POLICY = BUILD / "share/passgym/size-predictor.policy"
INVENTORY = str(DATA / "inventory.c")
PACK = ["test.c", "checksum.c", "matches.c", "varint.c"]
LINK = ["-flto", "-fuse-ld=lld", "-Wl,--gc-sections,--icf=all"]


def stock_flags(*options, policy="size"):
    return shlex.split(output("passgym", "flags", "--predict", policy, *options))


def with_flags(*arguments, flags=None):
    """What stock clang writes, which it must do without a word."""
    result = run(*CLANG, *arguments, *(flags or stock_flags()), "-o", "stock.out")
    assert (result.returncode, result.stderr) == (0, "")
    return Path("stock.out").read_bytes()


def code_of(path):
    """A new constant's local name may have another number by each route."""
    return size(path), output("llvm-objdump", "-d", path).partition("Disassembly")[2]


def from_the_service(*program):
    top = report("suggest", f"--policy={POLICY}", "--tries=0", *program)
    Path("plan.json").write_text(json.dumps(top))
    output("passgym", "apply", "--plan=plan.json", "-o", "applied.o", *program)
    return code_of("applied.o")


@pytest.mark.parametrize(
    "flags",
    [
        [INVENTORY],
        [INVENTORY, "-fPIC", "-fno-asynchronous-unwind-tables", "-fomit-frame-pointer"],
        [INVENTORY, "--target=aarch64-linux-gnu"],
        [INVENTORY, "--target=riscv64-linux-gnu"],
        [INVENTORY, "--target=armv7m-linux-gnueabihf"],
        [str(DATA / "shapes.cpp")],
    ],
    ids=lambda flags: Path(flags[-1]).name,
)
def test_the_launcher_and_the_service_give_the_same_code(flags):
    assert launched(PREDICT, "-Oz", "-c", *flags) != plain("-Oz", "-c", *flags)
    assert code_of("launched.out") == from_the_service(flags[0], "--", *flags[1:])


def test_stock_clang_gives_the_launcher_s_smaller_object():
    assert with_flags("-Werror", "-c", INVENTORY) == launched(PREDICT, "-Oz", "-c", INVENTORY)
    plain("-Oz", "-c", INVENTORY)
    assert size("stock.out") < 0.97 * size("plain.out")


def test_debug_information_changes_no_code():
    sizes = [(with_flags("-c", INVENTORY, *more), size("stock.out"))[1] for more in ([], ["-g"])]
    assert sizes[0] == sizes[1]
    assert "DW_TAG_subprogram" in output("llvm-dwarfdump", "stock.out")


def test_a_link_is_predicted_by_every_route(library):
    built = launched(PREDICT, "-Oz", *LINK, *PACK)
    assert output("./launched.out") == "0 failures\n"
    assert with_flags(*LINK, *PACK) == built
    plain("-Oz", *LINK, *PACK)
    assert (
        size("launched.out")
        == report("suggest", f"--policy={POLICY}", "--tries=1", *PACK, "--", *LINK)["cost"]
        < size("plain.out")
    )
    Path("passgym.toml").write_text("[default]\npredict = 'Size'\n")
    assert launched("", "-Oz", *LINK, *PACK) == built
    assert launched("", "-Oz", *LINK, "-flto=thin", *PACK) == built


def test_a_thin_link_with_stock_flags_is_the_linker_s_own(library):
    result = run(*CLANG, *LINK, "-flto=thin", *PACK, *stock_flags(), "-o", "thin")
    assert result.stderr.count("compile with -flto=full") == 1
    assert output("./thin") == "0 failures\n"


def test_the_flags_pass_through_make_and_suit_assembly(library):
    shutil.copy(POLICY, "my (own), 50%:.policy")
    Path("extra.S").write_text(".data\n.byte __LINE__\n.section .note.GNU-stack\n")
    Path("Makefile").write_text(
        "CFLAGS := -Werror $(shell passgym flags --predict my*.policy)\n"
        f"app:\n\t{shlex.join(CLANG)} $(CFLAGS) -c extra.S\n"
        f"\t{shlex.join(CLANG)} $(CFLAGS) -flto extra.o {' '.join(PACK)} -o app\n"
    )
    assert run("make").stderr == ""
    assert output("./app") == "0 failures\n"


def test_the_flags_change_with_the_policy_and_can_leave_the_linker_alone():
    shutil.copy(POLICY, "mine.policy")
    compiling = stock_flags("--only=compile", policy="mine.policy")
    assert not any("lld" in flag for flag in compiling)
    assert compiling + stock_flags("--only=link", policy="mine.policy") == stock_flags(
        policy="mine.policy"
    )
    assert with_flags("-c", INVENTORY, flags=compiling) == with_flags("-c", INVENTORY)
    Path("mine.policy").write_bytes(POLICY.read_bytes()[:-1])
    assert "damaged" in run("passgym", "flags", "--predict=mine.policy").stderr
    assert "damaged" in run(*CLANG, "-c", INVENTORY, *compiling).stderr


@pytest.mark.parametrize("flag", ["-fsanitize=address", "--coverage", "-fprofile-generate"])
def test_a_pass_that_a_plan_could_lose_leaves_the_compile_to_clang(flag):
    result = run(*CLANG, flag, "-c", INVENTORY, *stock_flags(), "-o", "plain.out")
    assert "built with no prediction" in result.stderr
    assert Path("plain.out").read_bytes() == plain("-Oz", flag, "-c", INVENTORY)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_later_level_leaves_the_compile_to_clang(level):
    result = run(*CLANG, *stock_flags(), level, "-c", INVENTORY, "-o", "stock.out")
    assert ("no prediction" in result.stderr) == (level == "-O2")
    assert Path("stock.out").read_bytes() == plain(level, "-c", INVENTORY)


def test_the_command_s_own_llvm_options_stand():
    own = ["-mllvm", "-disable-lsr=false", "-mllvm", "-split-spill-mode=speed"]
    assert launched(PREDICT, "-Oz", "-c", INVENTORY, *own) == with_flags("-c", INVENTORY, *own)
    assert code_of("launched.out") == from_the_service(INVENTORY, "--", *own)


def test_an_entry_of_higher_rank_replaces_it():
    Path("passgym.toml").write_text(
        "[default]\npredict = 'size'\n[[file]]\npattern = 'inventory.c'\nobjective = 'runtime'\n"
    )
    shutil.copy(INVENTORY, ".")
    assert launched("", "-O3", "-c", "inventory.c") == plain("-O3", "-c", "inventory.c")
    assert launched(PREDICT, "-Oz", "-c", "inventory.c") == with_flags("-c", "inventory.c")


@pytest.mark.parametrize(
    ("options", "entry", "message"),
    [
        ("--predict speed", "", "is not size or a policy's file"),
        ("--predict size --suggest size", "", "excludes"),
        ("", "predict = 'none.policy'", "passgym.toml:2"),
        ("", "predict = 'size'\npasses = 'sroa'", "cannot stand beside"),
        ("", "predict = 'size'\nobjective = 'runtime'", "is for the objective size"),
    ],
)
def test_a_mistake_is_named(options, entry, message):
    Path("passgym.toml").write_text(f"[default]\n{entry}\n")
    result = launch(options, "-c", INVENTORY)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_a_policy_of_another_kind_is_no_predictor():
    result = launch(f"--predict {BUILD}/share/passgym/runtime.policy", "-Oz", "-c", INVENTORY)
    assert "built as without passgym" in result.stderr
    assert "not a policy that predicts" in result.stderr
