"""The programs of tests/data/contract, by every route, and with the decision at fault forced."""

import re
import shutil
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
import routes
from helpers import CLANG, DATA, output, run

NO_INLINING = "baseline-early baseline-late"
IPRA = "baseline -enable-ipra"


def ran(*objects, main="main.c", flags=()):
    driver = ["--driver-mode=g++"] if main.endswith("pp") else []
    linked = run(*CLANG, *driver, "-w", *flags, main, *objects, "-o", "program")
    return run("./program") if linked.returncode == 0 else linked


def prints(text, **options):
    return lambda *objects: ran(*objects, **options).stdout == text


def symbols(path):
    """The letter that nm gives each."""
    return {line.split()[-1]: line.split()[-2] for line in output("llvm-nm", path).splitlines()}


def aborts(lib):
    return ran(lib).returncode == -signal.SIGABRT


def links_alone(lib):
    return run(*CLANG, lib, "-o", "program").returncode == 0


def shares_no_copy(*objects):
    return all("W" not in symbols(path).values() for path in objects)


def has_all_code_in_ram(lib):
    return not re.search(r"F \.text", output("llvm-objdump", "-t", lib))


def has_two_handlers(lib):
    calls_one = re.search(r"R_RISCV_CALL\S*\s+irq_", output("llvm-objdump", "-r", lib))
    return symbols(lib)["irq_a"] == symbols(lib)["irq_b"] == "T" and not calls_one


def has_two_cfi_types(lib):
    listing = output("llvm-objdump", "-d", "--no-show-raw-insn", lib)
    return len(set(re.findall(r"<__cfi_\w+>:.*?movl\s+(\S+)", listing, flags=re.S))) == 2


def calls_the_wipe(lib):
    return re.search(r"R_X86_64\S+\s+wipe\b", output("llvm-objdump", "-r", lib))


def join_key_and_wipe():
    Path("both.c").write_text(Path("key.c").read_text() + Path("wipe.c").read_text())


def compile_at_o0():
    output(*CLANG, "-O0", "-S", "-emit-llvm", "lib.c")


def make_callbacks_mergeable():
    output(*CLANG, "-Oz", "-fsanitize=kcfi", "-S", "-emit-llvm", "ops.c")
    ir = Path("ops.ll").read_text()
    pattern, unnamed = r"^define dso_local (.*\)) ", r"define internal \1 unnamed_addr "
    Path("ops.ll").write_text(re.sub(pattern, unnamed, ir, flags=re.M))


class Case(NamedTuple):
    folder: str
    passes: str
    is_right: object
    flags: tuple = ()
    sources: tuple = ("lib.c",)
    prepare: object = None


TOKENS = prints("666667 tokens\n")
BROKEN_BY_A_DECISION = [
    Case("long-double", IPRA, prints("sum=55 squares=385\n")),
    Case("naked", IPRA, prints("568\n")),
    Case("linker-wrap", IPRA, prints("42\n", flags=["-fuse-ld=lld", "-Wl,--wrap=port"])),
    Case("tail-calls", "sroa simplifycfg", TOKENS),
    Case("tail-calls", "baseline -disable-cgp", TOKENS),
    Case("tail-calls", "baseline reg2mem", TOKENS),
    Case("fortify", NO_INLINING, aborts, ("-D_FORTIFY_SOURCE=2",)),
    Case("library-name", NO_INLINING, prints("sys_call ran 1 times\n")),
    Case("own-address", "baseline mergefunc", prints("unhooked: 1 1\n")),
    Case("c99-inline", NO_INLINING, links_alone, sources=("c99.c",)),
    Case("weak-copy", NO_INLINING, shares_no_copy, ("-mavx2",), ("avx2.cpp",)),
    Case("ram-function", NO_INLINING, has_all_code_in_ram, ("--target=thumbv7m-none-eabi",)),
    Case("interrupt", "baseline mergefunc", has_two_handlers, ("--target=riscv32-unknown-elf",)),
    Case(
        "kcfi", "baseline mergefunc", has_two_cfi_types, (), ("ops.ll",), make_callbacks_mergeable
    ),
]
CASES = [
    *BROKEN_BY_A_DECISION,
    Case("optnone", "baseline baseline", calls_the_wipe, (), ("both.c",), join_key_and_wipe),
    Case("naked-ir", "baseline baseline", prints("8\n"), (), ("lib.ll",), compile_at_o0),
    Case("std-string", NO_INLINING, prints("a+b\n", main="main.cpp"), (), ("s.cpp",)),
    Case("edited-source", NO_INLINING, links_alone, (), ("edited.c",)),
]
EACH_FOLDER = list({case.folder: case for case in CASES}.values())
SEARCHES = [
    (case, route)
    for case in EACH_FOLDER
    for route in routes.SEARCHING
    if route != routes.project or not case.sources[0].endswith(".ll")  # A project has no IR.
]


def name_of(value):
    return f"{value.folder}: {value.passes}" if isinstance(value, Case) else value.__name__


def is_right_by(route, case):
    shutil.copytree(DATA / "contract" / case.folder, ".", dirs_exist_ok=True)
    if case.prepare:
        case.prepare()
    return case.is_right(*[route(each, list(case.flags), case.passes) for each in case.sources])


@pytest.mark.parametrize("case", BROKEN_BY_A_DECISION, ids=name_of)
def test_the_decision_gives_a_wrong_program_without_the_guards(case):
    assert not is_right_by(routes.unguarded, case)


@pytest.mark.filterwarnings("ignore:.*-O0:passgym.InputWarning")
@pytest.mark.parametrize("route", routes.FORCING, ids=name_of)
@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_a_forced_decision_gives_the_right_program(case, route):
    assert is_right_by(route, case)


@pytest.mark.parametrize(("case", "route"), SEARCHES, ids=name_of)
def test_a_search_gives_the_right_program(case, route):
    assert is_right_by(route, case)


@pytest.mark.parametrize("route", routes.FORCING, ids=name_of)
def test_no_tail_calls_leaves_the_calls_that_may_recur(route):
    passes = "baseline function(passgym-attribute<no-tail-calls>)"
    assert is_right_by(route, Case("tail-calls", passes, TOKENS))


@pytest.mark.parametrize("route", [routes.tune, routes.stored_pipeline], ids=name_of)
def test_files_for_two_processors_each_run_their_own_copy(route):
    if "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no AVX2")
    shutil.copytree(DATA / "contract/weak-copy", ".", dirs_exist_ok=True)
    objects = [route("avx2.cpp", ["-mavx2"], NO_INLINING), route("sse2.cpp", [], NO_INLINING)]
    lines = ran(*objects, main="main.cpp").stdout.splitlines()
    assert [line.split()[2] for line in lines] == ["348.803", "348.803"]


@pytest.mark.filterwarnings("ignore::passgym.InputWarning")
@pytest.mark.parametrize("route", routes.FORCING + routes.SEARCHING, ids=name_of)
def test_the_checks_of_the_users_own_level_stay(route):
    shutil.copy(DATA / "contract/fortify-level/copy.c", ".")
    flags = ["-O2", "-D_FORTIFY_SOURCE=2"]
    imports = symbols(route("copy.c", flags, NO_INLINING))
    assert "__strcpy_chk" in imports
    assert "strcpy" not in imports


def test_an_objective_alone_keeps_the_checks_of_the_commands_level():
    shutil.copy(DATA / "contract/fortify-level/copy.c", ".")
    output(*CLANG, "-Oz", "-D_FORTIFY_SOURCE=2", "-c", "copy.c")
    assert "__strcpy_chk" not in symbols("copy.o")
    flags = ["-O2", "-D_FORTIFY_SOURCE=2"]
    assert "__strcpy_chk" in symbols(routes.through_launcher("--objective size", "copy.c", flags))
