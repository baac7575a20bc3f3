"""Builds with -flto, through `passgym project tune` and the launcher."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import CLANG, ROOT, output, report, run, size
from launching import launch, launched, plain
from projects import QUICK, column, entries, refusal, tune

PACK = ["test.c", "checksum.c", "matches.c", "varint.c"]
LINK = ["-fuse-ld=lld", "-Wl,--gc-sections,--icf=all"]
BUDGET = ["--budget", "12"]


def makefile(compiling, linking, recipe="$(CC) {} test.o -L.. -lpack -o app"):
    """The program is linked in a folder of its own, from an object and an archive."""
    Path("bin").mkdir()
    Path("Makefile").write_text(
        f"CFLAGS = {compiling}\n"
        f"bin/app: bin/test.o libpack.a\n\tcd bin && {recipe.format(linking)}\n"
        "bin/test.o: test.c\n\t$(CC) $(CFLAGS) -c $< -o $@\n"
        "libpack.a: checksum.o matches.o varint.o\n\tllvm-ar rcs $@ $^\n"
        "clean:\n\trm -f *.o *.a bin/*\n"
    )


def configure(text):
    Path("passgym.toml").write_text(f"format_version = 2\n[[file]]\nlink = true\n{text}\n")


@pytest.mark.parametrize(
    ("compiling", "linking", "sources"),
    [
        ("-Oz -flto", "-Oz -flto", 0),
        ("-O2 -g -flto", "-flto", 4),
        ("-Oz -flto=thin", "-flto=thin", 4),
    ],
)
def test_a_link_is_tuned_and_later_builds_give_the_same_file(library, compiling, linking, sources):
    makefile(compiling, " ".join([linking, *LINK]))
    found = tune(*BUDGET, "--check", "bin/app")
    assert (column(found, "status"), found["notes"]) == ({"bin/app": "tuned"}, [])
    plain("-Oz", "-flto", *LINK, *PACK)
    assert size("bin/app") == found["cost"] < found["baseline"] == size("plain.out")
    link = found["members"][0]["link"]
    assert sum(link["bytes"].values()) - link["bytes"]["zeroed"] == found["cost"]
    assert link["functions"]
    assert entries()["./bin/app"]["link"]
    assert len(entries()) == 1 + sources

    tuned = Path("bin/app").read_bytes()
    output("make", "clean")
    assert run("passgym", "project", "status").returncode == 0
    assert run("make", "CC=passgym-cc").stderr == ""
    assert Path("bin/app").read_bytes() == tuned


def test_an_edit_makes_the_entry_stale_and_it_still_applies(library):
    makefile("-Oz -flto", " ".join(["-flto", *LINK]))
    tune(*BUDGET)
    assert tune(*BUDGET)["searched"] == 0
    Path("test.c").write_text(Path("test.c").read_text().replace("main(", "old_main("))
    with Path("test.c").open("a") as file:
        file.write('int main(void) { puts("new"); return old_main(); }\n')
    assert "stale: ./bin/app has a source" in run("passgym", "project", "status").stdout
    assert run("make", "CC=passgym-cc").stderr == ""
    plain("-Oz", "-flto", *LINK, *PACK)
    assert size("bin/app") < size("plain.out")
    assert output("bin/app") == output("./plain.out")
    assert tune(*BUDGET)["searched"] == 1
    Path("varint.c").rename("numbers.c")
    assert "stale: ./bin/app has a source" in run("passgym", "project", "status").stdout


@pytest.mark.parametrize(
    "recipe",
    [
        "$(CC) {} test.o ../libpack.a -o new && cp new app",
        "echo test.o ../libpack.a >words && $(CC) {} @words -o app && rm words",
        "$(CC) {} ../test.c ../libpack.a -oapp",
    ],
)
def test_other_ways_to_link(library, recipe):
    makefile("-Oz -flto", " ".join(["-Oz", "-flto", *LINK]), recipe)
    found = tune(*BUDGET, "--check", "bin/app")
    assert size("bin/app") == found["cost"] < found["baseline"]


def test_a_link_that_fails_the_check_goes_back_to_the_stock_one(library):
    makefile("-Oz -flto", " ".join(["-flto", *LINK]))
    output("make", "CC=passgym-cc")
    shutil.copy("bin/app", "stock")
    found = tune(*BUDGET, "--check", "cmp bin/app stock")
    assert column(found, "status") == {"bin/app": "reverted"}
    assert Path("bin/app").read_bytes() == Path("stock").read_bytes()


def test_a_cmake_build_s_entries_hold_in_another_build_directory(library):
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(pack C)\n"
        "add_library(pack SHARED checksum.c matches.c varint.c)\n"
        "add_executable(app test.c)\ntarget_link_libraries(app pack)\n"
        "set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)\n"
    )
    settings = ["-GNinja", "-DCMAKE_C_COMPILER=passgym-cc", "-DCMAKE_C_FLAGS=-Os -flto"]
    settings += [f"-DCMAKE_{kind}_LINKER_FLAGS=-fuse-ld=lld" for kind in ("EXE", "SHARED")]
    output("cmake", "-B", "one", *settings, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    found = tune("one", *BUDGET, "--build", "ninja -C one", "--check", "one/app")
    assert sorted(column(found, "cost")) == ["one/app", "one/libpack.so"]
    assert found["cost"] < found["baseline"]
    output("cmake", "-B", "two", *settings)
    output("ninja", "-C", "two")
    assert size("two/libpack.so") + size("two/app") == found["cost"]


@pytest.mark.parametrize(
    ("linking", "cause"),
    [
        ("-flto -fuse-ld=bfd", "-fuse-ld=lld"),
        ("-fuse-ld=lld", "its command has no -flto"),
        ("-flto -fuse-ld=lld -Wl,--lto-O3", "changes the linker's passes"),
    ],
)
def test_a_link_that_cannot_be_tuned_is_named_and_the_build_stays(library, linking, cause):
    makefile("-O2 -flto", linking)
    assert cause in refusal()
    assert not Path("passgym.toml").exists()
    assert not list(Path().rglob("*.o"))


def test_the_sources_of_a_link_that_is_left_out_stay_as_they_are(library):
    Path("tool.c").write_text("int main(void) { return 0; }")
    Path("Makefile").write_text(
        "all: app tool\n"
        f"app: {' '.join(PACK)}\n\t$(CC) -Oz -flto -fuse-ld=lld $^ -lm -o $@\n"
        "tool: tool.o\n\t$(CC) -flto -fuse-ld=lld -Wl,--lto-O3 $^ -o $@\n"
        "tool.o: tool.c\n\t$(CC) -O2 -flto -c $<\n"
    )
    found = tune(*BUDGET)
    assert column(found, "status") == {"app": "tuned"}
    assert list(entries()) == ["./app"]
    assert not any("another size" in note for note in found["notes"])


def test_a_build_with_no_lto_is_compared_with_one_that_has_it(library):
    makefile("-O2", "")
    found = tune(*QUICK)
    plain("-Oz", "-flto", "-fuse-ld=lld", *PACK)
    row = {"output": "bin/app", "cost": size("bin/app"), "with_lto": size("plain.out")}
    assert found["stock_lto"] == [row]
    assert Path("matches.o").read_bytes().startswith(b"\x7fELF")
    assert "add -flto" in Path("passgym-report.html").read_text()


def test_the_launcher_gives_what_apply_does(library):
    choices = "frame-pointer skip-machine-cse -disable-lsr -inline-threshold=45"
    Path("plan.json").write_text(json.dumps({"module": choices}))
    report("apply", *PACK, "--plan=plan.json", "-o", "applied", "--", "-flto", *LINK)
    configure(f"pattern = 'launched.out'\nmodule = '{choices}'")
    launched("", "-Oz", "-flto", *LINK, *PACK)
    assert size("launched.out") == size("applied")


def test_entries_for_sources_and_for_links_do_not_mix(library):
    flags = ["-Oz", "-flto", *LINK, *PACK]
    configure("pattern = '*.c'\npasses = 'sroa'")
    assert launched("", *flags) == plain(*flags)
    Path("passgym.toml").write_text("[[file]]\npattern = '*.out'\npasses = 'sroa'\n")
    assert launched("", *flags) == plain(*flags)


def test_a_plan_that_the_linker_cannot_take_leaves_the_stock_link(library):
    output(*CLANG, "-Oz", "-flto=thin", "-c", *PACK)
    flags = ["-flto=thin", *LINK, *(name.replace(".c", ".o") for name in PACK)]
    configure("pattern = 'app'\nmodule = 'frame-pointer'")
    assert "-flto=full" in launch("", *flags, "-o", "app").stderr
    assert Path("app").read_bytes() == plain(*flags)
    assert launch("--strict", *flags, "-o", "app").returncode == 1
    assert not Path("app").exists()


def test_a_script_that_allows_no_other_section_still_gets_a_report():
    Path("start.c").write_text("volatile int x; void _start(void) { for (;;) x = x * 3 + 1; }")
    Path("all.ld").write_text(
        """SECTIONS { .text : { *(.text*) } .bss : { *(.bss*) }
        /DISCARD/ : { *(.comment .eh_frame*) }
        .symtab : { *(.symtab) } .strtab : { *(.strtab) } .shstrtab : { *(.shstrtab) } }"""
    )
    flags = ["-flto", "-nostdlib", "-static", "-Wl,-Tall.ld,--orphan-handling=error"]
    Path("plan.json").write_text(json.dumps({"module": "frame-pointer"}))
    found = report("apply", "start.c", "--plan=plan.json", "--", *flags, "-Wl,--build-id=none")
    assert [function["name"] for function in found["functions"]] == ["_start"]


def test_a_key_that_is_not_for_a_link_is_refused():
    configure("pattern = 'app'\nflags = '-g'")
    result = launch("", "-c", "tokenizer.c")
    assert (result.returncode, "passgym.toml:5" in result.stderr) == (2, True)


@pytest.mark.parametrize("board", ["cortex-m4", "rv32"])
def test_firmware_runs_and_keeps_its_vectors_and_sections(board, monkeypatch):
    shutil.copytree(ROOT / "examples/firmware", "firmware")
    monkeypatch.chdir("firmware")
    make, image = f"make BOARD={board}", f"{board}/logger.elf"
    output(*make.split())
    shutil.copy(image, "stock.elf")
    found = tune("--budget=60", "--build", make, "--check", f"{make} check")
    assert (column(found, "status"), found["checked"]) == ({image: "tuned"}, True)
    assert size(image) == found["cost"] < found["baseline"] == size("stock.elf")

    def placed(file):
        rows = map(str.split, output("llvm-size", "-A", file).splitlines())
        return [row for row in rows if row[:1] in ([".vectors"], [".version"])]

    assert len(placed(image)) == 2
    assert placed(image) == placed("stock.elf")
    assert b"log 1.0" in Path(image).read_bytes()
