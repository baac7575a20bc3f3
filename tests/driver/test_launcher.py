"""`passgym-cc` and `passgym-c++` on every kind of command line."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import CLANG, ROOT, children, is_alive, output, report, run, size, wait_until
from launching import applied, launch, launched, plain

PASSES = "sroa,simplifycfg"
OPTIONS = f"--passes {PASSES}"
MAIN = '#include <stdio.h>\nint twice(int);\nint main(void) { printf("%d\\n", twice(21)); }\n'
TWICE = "int twice(int x) { int sum = 0; for (int i = 0; i < 2; i++) sum += x; return sum; }\n"


@pytest.fixture(autouse=True)
def program(here):
    Path("main.c").write_text(MAIN)
    Path("twice.c").write_text(TWICE)


def code_of(path, function):
    shown = output("llvm-objdump", f"--disassemble-symbols={function}", "--no-leading-addr", path)
    return [line.split("\t")[1].split()[0] for line in shown.splitlines() if line.startswith(" ")]


@pytest.mark.parametrize("flags", ["-c", "-O2 -c", "-Oz -g -fPIC -c", "-O3 -S", "-E"])
def test_with_nothing_configured_the_output_is_clangs(flags):
    assert launched("", *flags.split(), "tokenizer.c") == plain(*flags.split(), "tokenizer.c")


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("tokenizer.c", ""),
        ("tokenizer.c", "-fPIC -DNDEBUG -ffunction-sections"),
        ("tokenizer.c", "--target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include"),
        ("twice.c", "--target=thumbv7m-none-eabi"),
        ("shapes.cpp", "-std=c++17"),
    ],
)
@pytest.mark.parametrize("passes", [PASSES, "-enable-misched=false baseline gvn-hoist"])
def test_passes_give_the_object_that_apply_gives(source, flags, passes):
    ours = launched(f"--passes='{passes}'", "-Oz", *flags.split(), "-c", source)
    assert ours == applied(passes, source, *flags.split())


def test_suggest_gives_the_object_that_the_command_gives():
    found = report("suggest", "tokenizer.c", "-o", "suggested.o")
    ours = launched("--suggest size", "-O2", "-c", "tokenizer.c")
    assert ours == Path("suggested.o").read_bytes()
    assert found["cost"] < found["baseline"]


def test_several_sources_compile_and_link_in_one_call():
    launched(OPTIONS, "-Oz", "main.c", "twice.c")
    assert output("./launched.out") == "42\n"
    applied(PASSES, "twice.c")
    plain("-Oz", "main.c", "twice.c")
    assert code_of("launched.out", "twice") == code_of("applied.o", "twice")
    assert code_of("launched.out", "twice") != code_of("plain.out", "twice")


@pytest.mark.parametrize("more", [[], ["-save-temps"], ["-fno-integrated-as"], ["-pipe"]])
def test_each_source_of_one_call_has_its_own_settings(more):
    Path("passgym.toml").write_text(f"[[file]]\npattern = 'twice.c'\npasses = '{PASSES}'\n")
    Path("tmp").mkdir()
    launched("", "-Oz", *more, "main.c", "twice.c", env={"TMPDIR": os.path.abspath("tmp")})
    assert output("./launched.out") == "42\n"
    applied(PASSES, "twice.c")
    assert code_of("launched.out", "twice") == code_of("applied.o", "twice")
    assert os.listdir("tmp") == []
    assert launch("", "-Oz", "-c", "main.c", "twice.c").stderr == ""
    assert Path("main.o").read_bytes() == plain("-Oz", "-c", "main.c")
    assert Path("twice.o").read_bytes() == Path("applied.o").read_bytes()


def test_the_cxx_launcher_links_the_cxx_library():
    Path("throw.cpp").write_text(
        "#include <iostream>\n#include <stdexcept>\n"
        'int main() try { throw std::runtime_error("up"); }\n'
        "catch (const std::exception& e) { std::cout << e.what(); }\n"
    )
    launched("--suggest size", "throw.cpp", program="passgym-c++")
    assert output("./launched.out") == "up"


def test_response_files_and_dependency_files():
    Path("my args.rsp").write_text('-Oz -c\r\n"tokenizer.c"\r\n-MD -MF my.d -MT target -MP\r\n')
    plain("@my args.rsp")
    expected = Path("my.d").read_text()
    for options in [OPTIONS, "--suggest size"]:
        Path("my.d").unlink()
        ours = launched(options, "@my args.rsp")
        assert Path("my.d").read_text() == expected
        assert ours != Path("plain.out").read_bytes()


@pytest.mark.parametrize("flags", [["-g"], ["-g", "-gsplit-dwarf"]])
def test_debug_information_stays_valid(flags):
    Path("passgym.toml").write_text("[[function]]\nname = 'twice'\npasses = 'sroa'\n")
    launched("--suggest size", *flags, "-c", "twice.c")
    output("llvm-dwarfdump", "--verify", "launched.out")
    shown = output("llvm-dwarfdump", "launched.dwo" if flags[1:] else "launched.out")
    assert '"sum"' in shown


@pytest.mark.parametrize("options", [OPTIONS, "--suggest size", "--passes no-such-pass"])
def test_source_on_standard_input(options):
    result = launch(options, "-Oz", "-xc", "-", "main.c", "-o", "program", input=TWICE)
    assert result.returncode == 0
    assert ("warning" in result.stderr) == ("no-such" in options)
    assert output("./program") == "42\n"


@pytest.mark.parametrize("name", ["-", "/dev/stdin", "/dev/fd/0"])
def test_standard_input_reaches_a_source_that_has_no_settings(name):
    Path("passgym.toml").write_text(f"[[file]]\npattern = 'main.c'\npasses = '{PASSES}'\n")
    launched("", "-Oz", "-xc", name, "main.c", input=TWICE)
    assert output("./launched.out") == "42\n"


def test_output_on_standard_output_comes_once():
    for options in [OPTIONS, "--passes no-such-pass"]:
        assert launch(options, "-Oz", "-S", "twice.c", "-o", "-").stdout.count("twice:") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "--version",
        "-dumpmachine",
        "-E main.c",
        "-M main.c",
        "-fsyntax-only main.c",
        "-### -O2 -c main.c",
        "-c missing.c",
        "-no-such-flag -c main.c",
        "-Oz -Wall -c warned.c",
        "-Oz -Wall -Werror -c warned.c",
        "-Oz -c broken.c main.c",
        "-Oz -c -lm main.c",
        "",
    ],
)
@pytest.mark.parametrize("options", [OPTIONS, "--suggest size"])
def test_messages_and_exit_status_are_clangs(arguments, options):
    Path("warned.c").write_text("int f(void) { int unused; return 1; }\n")
    Path("broken.c").write_text("int f(void) { return }\n")
    ours = launch(options, *arguments.split())
    theirs = run(*CLANG, *arguments.split())
    assert (ours.returncode, ours.stdout, ours.stderr) == (
        theirs.returncode,
        theirs.stdout,
        theirs.stderr,
    )


def test_a_last_flag_without_its_value_compiles_nothing():
    result = launch(OPTIONS, "-Oz", "-c", "twice.c", "-I")
    assert (result.returncode, Path("twice.o").exists()) == (1, False)
    assert "argument to '-I' is missing" in result.stderr


def test_a_header_that_was_precompiled_at_another_level_is_read_as_text():
    Path("first.h").write_text("#define twice renamed\n")
    output("passgym-cc", "-O2", "-xc-header", "first.h", "-o", "first.h.pch")
    launched("--suggest size", "-O2", "-include", "first.h", "-c", "twice.c")
    assert "renamed" in output("llvm-nm", "launched.out")
    Path("first.h.pch").rename("other.pch")
    result = launch("--suggest size", "-O2", "-include-pch", "other.pch", "-c", "twice.c")
    assert "precompiled at another -O level" in result.stderr
    assert "renamed" in output("llvm-nm", "twice.o")


def test_a_compiler_cache_behind_the_launcher_sees_the_pipeline(here):
    for passes in ["baseline gvn-hoist", PASSES]:
        words = ["ccache", *CLANG, "-Oz", "-c", "tokenizer.c"]
        ours = launched(f"--passes '{passes}'", *words, env={"CCACHE_DIR": str(here / "cache")})
        assert ours == applied(passes, "tokenizer.c")


def test_a_search_path_is_written_as_the_systems_linker_writes_it():
    launched("", "main.c", "twice.c", "-Wl,-rpath,/opt/mine")
    assert "(RUNPATH)" in output("llvm-readelf", "-d", "launched.out")


def test_assembly_and_linking_pass_through():
    output(*CLANG, "-S", "main.c", "twice.c")
    shutil.copy("twice.s", "twice.S")
    assert launched(OPTIONS, "-c", "twice.S") == plain("-c", "twice.S")
    output(*CLANG, "-c", "main.s", "twice.s")
    assert launched(OPTIONS, "main.o", "twice.o") == plain("main.o", "twice.o")
    failed = launch(OPTIONS, "-Oz", "main.c")
    assert failed.returncode == 1
    assert failed.stderr.count("undefined reference to `twice'") == 1


@pytest.mark.parametrize(
    ("options", "flags", "reason"),
    [
        ("--passes no-such-pass", "-O2", "no-such-pass"),
        ("--passes 'function(no-such-pass)'", "-O2", "no-such-pass"),
        ("-mllvm -no-such-option", "-O2", "no-such-option"),
        (OPTIONS, "-O2 -fsanitize=address", "-fsanitize"),
        (OPTIONS, "-O2 -fprofile-instr-generate", "-fprofile-instrument"),
        (OPTIONS, "-O0", "its command has -O0"),
    ],
)
def test_what_cannot_be_done_is_a_warning_and_clangs_object(options, flags, reason):
    result = launch(options, *flags.split(), "-Werror", "-c", "twice.c")
    assert result.returncode == 0
    assert result.stderr.startswith("passgym-cc: warning: twice.c: built as without passgym")
    assert reason in result.stderr
    assert Path("twice.o").read_bytes() == plain(*flags.split(), "-c", "twice.c")


@pytest.mark.parametrize(
    ("source", "passes"),
    [
        ("wrong-newgvn.ll", "function(trigger-crash-function)"),
        ("fatal-instcombine-fixpoint.ll", "function(instcombine)"),
    ],
)
def test_a_pass_that_crashes_leaves_clangs_object_and_no_litter(source, passes):
    flags = ["-O2", "-w", "-c", ROOT / "tests/data/faults" / source]
    Path("tmp").mkdir()
    result = launch(f"--passes '{passes}'", *flags, "-o", "ours.o", env={"TMPDIR": "tmp"})
    assert result.returncode == 0
    assert len(result.stderr.splitlines()) == 1
    assert Path("ours.o").read_bytes() == plain(*flags)
    assert os.listdir("tmp") == []


@pytest.mark.parametrize("how", ["variable", "launcher"])
def test_another_toolchain_builds_as_it_would_alone(how):
    words = ["-O2", "-c", "twice.c"]
    if how == "variable":
        result = launch(OPTIONS, *words, env={"PASSGYM_CLANG": "/usr/bin/gcc"})
    else:
        result = launch(OPTIONS, "/usr/bin/gcc", *words)
    assert result.returncode == 0
    assert "passgym needs clang 22" in result.stderr
    output("/usr/bin/gcc", *words, "-o", "gcc.o")
    assert Path("twice.o").read_bytes() == Path("gcc.o").read_bytes()


@pytest.mark.parametrize("kind", ["-flto", "-flto=thin"])
@pytest.mark.parametrize("options", [OPTIONS, "--suggest size"])
def test_lto_is_warned_of_and_still_links(options, kind):
    result = launch(options, "-O2", kind, "-fuse-ld=lld", "main.c", "twice.c")
    assert result.returncode == 0
    assert "LTO optimises again" in result.stderr
    assert output("./a.out") == "42\n"


def test_emitted_ir_has_had_the_pipeline_alone():
    text = launched(OPTIONS, "-O3", "-S", "-emit-llvm", "twice.c").decode()
    assert "alloca" not in text
    assert " phi " in text
    assert " phi " not in plain("-O3", "-S", "-emit-llvm", "twice.c").decode()


def test_llvm_options_alone_are_clangs_own():
    words = ["-O3", "-c", "tokenizer.c"]
    ours = launched("-mllvm -inline-threshold=0 -mllvm -align-all-functions=6", *words)
    assert ours == plain(
        *words, "-mllvm", "-inline-threshold=0", "-mllvm", "-align-all-functions=6"
    )
    assert ours != plain(*words)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--pases gvn", "--pases"),
        ("--passes 'gvn", "quotation mark"),
        ("--suggest speed", "size, runtime"),
        ("--suggest size --passes gvn", "excludes"),
        ("--fast-math=quick", "quick"),
        ("--config missing.toml", "missing.toml"),
    ],
)
def test_wrong_options_are_refused(options, message):
    result = launch(options, "-O2", "-c", "twice.c")
    assert result.returncode == 2
    assert message in result.stderr
    assert not Path("twice.o").exists()


def test_a_fallback_is_an_error_when_strict_and_is_in_the_log(here):
    assert launched(f"--strict --log my.log {OPTIONS}", "-O2", "-c", "main.c")
    assert launched("--strict --log my.log", "-O2", "-c", "main.c")
    result = launch("--strict --log my.log --passes no-such-pass", "-O2", "-c", "twice.c")
    assert (result.returncode, Path("twice.o").exists()) == (1, False)
    assert result.stderr.startswith("passgym-cc: error: twice.c")
    assert launch("--log my.log --passes no-such-pass", "-O2", "-c", "twice.c").returncode == 0
    lines = Path("my.log").read_text().splitlines()
    assert lines[:2] == [f"{here}/main.c: built with its settings", f"{here}/main.c: no settings"]
    assert lines[3].startswith(f"{here}/twice.c: built as without passgym")


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_a_change_of_the_configuration_rebuilds(tool):
    command = "passgym-cc -Oz -MD -c twice.c"
    Path("Makefile").write_text(f"twice.o: twice.c\n\t{command}\n-include twice.d\n")
    Path("build.ninja").write_text(
        f"rule cc\n command = {command}\n depfile = twice.d\n deps = gcc\n"
        "build twice.o: cc twice.c\n"
    )
    Path("passgym.toml").write_text("")
    output(tool)
    assert "passgym-cc" not in output(tool)
    Path("passgym.toml").write_text(f"[default]\npasses = '{PASSES}'\n")
    output(tool)
    assert Path("twice.o").read_bytes() == applied(PASSES, "twice.c")
    Path("passgym.toml").unlink()
    output(tool)
    assert Path("twice.o").read_bytes() == plain("-Oz", "-c", "twice.c")


def test_a_parallel_make_gives_the_same_files_each_time():
    builds = []
    for name, jobs in [("one", "-j1"), ("other", "-j6")]:
        shutil.copytree(ROOT / "examples/make-library", name)
        made = launch("--suggest size", "-C", name, jobs, "CC=passgym-cc", "check", program="make")
        assert (made.returncode, made.stderr) == (0, "")
        builds.append(Path(name, "pack-test").read_bytes())
    assert builds[0] == builds[1]
    plain("-Oz", "-c", "one/matches.c")
    assert size("one/matches.o") < size("plain.out")


def test_it_starts_without_the_services_libraries():
    assert "libprotobuf" in output("ldd", shutil.which("passgym"))
    assert "libprotobuf" not in output("ldd", shutil.which("passgym-cc"))


def test_the_plugin_needs_no_newer_cxx_library_than_another_clangs():
    plugin = Path(shutil.which("passgym")).parents[1] / "lib/passgym-plugin.so"
    needed = output("llvm-nm", "--dynamic", "--undefined-only", plugin)
    assert "@GLIBC_" in needed
    assert "@GLIBCXX_" not in needed


def test_a_killed_launcher_leaves_no_clang():
    os.mkfifo("never.h")
    command = ["passgym-cc", "-O2", "-include", "never.h", "-c", "twice.c"]
    env = os.environ | {"PASSGYM_OPTIONS": OPTIONS}
    # Once the header is open, clang is waiting for its text.
    with subprocess.Popen(command, env=env) as launcher, open("never.h", "w"):
        (clang,) = children(launcher.pid)
        launcher.send_signal(signal.SIGKILL)
        wait_until(lambda: not is_alive(clang))
    assert not Path("twice.o").exists()
