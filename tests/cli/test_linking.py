"""Programs with -flto, against stock clang and ld.lld."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
from episodes import at_random, finish
from helpers import CLANG, ROOT, output, report, run, size

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

PACK = ["test.c", "checksum.c", "matches.c", "varint.c"]
SMALL = ["-flto", "-Wl,--gc-sections,--icf=all"]
PLAN = {"module": "frame-pointer skip-machine-cse -disable-lsr"}


@pytest.fixture
def pack():
    shutil.copytree(ROOT / "examples/make-library", ".", dirs_exist_ok=True)


def write(**texts):
    for name, text in texts.items():
        Path(name.replace("_", ".")).write_text(text)


def stock(*words):
    output(*CLANG, "-Oz", "-fuse-ld=lld", *words, "-o", "stock")
    return size("stock")


def apply(inputs, *flags, plan=PLAN):
    Path("plan.json").write_text(json.dumps(plan))
    return report("apply", *inputs, "--plan", "plan.json", "-o", "ours", "--", *flags)


def section(path, name):
    return output("llvm-objdump", "-s", "-j", name, path).split("Contents of")[1]


def test_tune_beats_the_stock_link_and_its_command_gives_the_same_file(pack):
    found = report("tune", *PACK, "--budget", "12", "-o", "my app", "--", *SMALL)
    assert found["cost"] == size("my app") < found["baseline"] == stock(*PACK, *SMALL)
    assert output("./my app") == output("./stock")
    tuned = Path("my app").read_bytes()
    Path("my app").unlink()
    output("sh", "-c", found["command"])
    assert Path("my app").read_bytes() == tuned


def test_the_linker_s_own_passes_give_the_stock_code(pack):
    apply(PACK, *SMALL, plan={"opening": ["baseline"]})
    stock(*PACK, *SMALL)
    assert section("ours", ".text") == section("stock", ".text")


def test_with_no_better_plan_the_result_is_the_stock_file(pack):
    for kind in "-flto", "-flto=thin":
        found = report("tune", *PACK, "--budget", "0", "-o", "ours", "--", kind)
        assert found["baseline"] == found["cost"] == size("ours") == stock(*PACK, kind)


def test_objects_alone_are_a_program(pack):
    output(*CLANG, "-Oz", "-flto", "-c", *PACK)
    objects = [name.replace(".c", ".o") for name in PACK]
    assert apply(objects, *SMALL)["cost"] == apply(PACK, *SMALL)["cost"] == size("ours")


def test_a_check_that_only_the_user_s_level_has_is_kept():
    write(
        copy_c="""#include <string.h>
        static void fill(char* to, const char* from, int n) {
          for (int i = 0; i < 3; i++) ((volatile char*)to)[i] = from[i * n % 3];
          strcpy(to, from);
        }
        int one(const char* text, int n) { char a[8]; fill(a, text, n); return a[n]; }
        int two(const char* text, int n) { char b[12]; fill(b, text, n); return b[n]; }""",
        main_c="""int one(const char*, int), two(const char*, int);
        int main(int n, char** words) { return !one(words[1], n) + !two(words[1], n); }""",
    )
    flags = ["-flto", "-D_FORTIFY_SOURCE=2"]
    stock("main.c", "copy.c", *flags, "-O2")
    found = apply(["main.c", "copy.c"], *flags, "-O2")
    for program in "./stock", "./ours":
        assert run(program, "short").returncode == 0
        assert "buffer overflow" in run(program, "rather too long").stderr
    tuned = Path("ours").read_bytes()
    output("sh", "-c", found["command"])
    assert Path("ours").read_bytes() == tuned
    assert found["baseline"] == stock("main.c", "copy.c", *flags)
    assert "__strcpy_chk" not in output("llvm-nm", "-D", "stock")


def test_the_report_has_the_functions_that_changed_and_their_frames():
    write(
        main_c="""void work(int); void (*volatile use)(char*);
        __attribute__((noinline)) void twice(int n) { work(n); work(n + 1); use = 0; }
        int main(int n, char** words) { if (n > 5) twice(n); }""",
        work_c="""extern void (*volatile use)(char*);
        void work(int n) { char a[200]; a[n] = 1; use(a); use(a + n); use(a + 2); }""",
    )
    found = apply(["main.c", "work.c"], *SMALL, plan={"sites": {"work": "inline=always"}})
    changes = {change.pop("name"): change for change in found["functions"]}
    stock("main.c", "work.c", *SMALL)
    for file, key in ("stock", "baseline_bytes"), ("ours", "bytes"):
        rows = map(str.split, output("llvm-nm", "-S", "--defined-only", file).splitlines())
        sizes = {row[3]: int(row[1], 16) for row in rows}
        assert {name: sizes.get(name, 0) for name in changes} == {
            name: change[key] for name, change in changes.items()
        }
    assert (changes["work"]["bytes"], changes["work"]["baseline_frame"] >= 200) == (0, True)
    assert changes["twice"]["baseline_frame"] < 200 <= changes["twice"]["frame"]
    printed = output("passgym", "apply", "main.c", "work.c", "--plan=plan.json", "--", *SMALL)
    assert printed.split("grew most")[1].splitlines()[1].startswith("twice")


def test_a_long_name_is_cut_between_its_characters():
    name = "ф" * 60
    write(main_c=f"__attribute__((retain, used)) int {name}(int n) {{ return n; }} int main() {{}}")
    Path("plan.json").write_text(json.dumps({"module": "frame-pointer"}))
    printed = output("passgym", "apply", "main.c", "--plan=plan.json", "--", *SMALL)
    assert "ф" * 38 + "..." in printed


def test_the_bytes_by_kind_are_those_of_the_sections(pack):
    found = apply(PACK, *SMALL)
    rows = [line.split() for line in output("llvm-size", "-A", "ours").splitlines()]
    sizes = {row[0]: int(row[1]) for row in rows if row and row[0].startswith(".")}
    kinds = found["bytes"]
    assert kinds["code"] == sum(sizes[name] for name in (".text", ".init", ".fini", ".plt"))
    assert kinds["unwind"] == sizes[".eh_frame"] + sizes[".eh_frame_hdr"]
    assert kinds["zeroed"] == sizes[".bss"]
    assert sum(kinds.values()) - kinds["zeroed"] == found["cost"] == size("ours")


@pytest.mark.parametrize("flags", [[], ["-g"], ["-flto=thin"]])
def test_archives_assembly_and_cxx_are_linked_too(flags):
    write(
        main_cpp="""#include <cstdio>
        #include <stdexcept>
        extern "C" int merged(int), native(int), seven;
        template <int N> int checked(int x) { if (x > N) throw std::range_error("x"); return x; }
        int main(int count, char**) try {
          std::printf("%d\\n", merged(count) + native(checked<5>(count)));
          return checked<5>(seven);
        } catch (const std::exception& error) { std::puts(error.what()); }""",
        merged_c="int merged(int x) { return x * 30; }",
        native_c="int merged(int); int native(int x) { return merged(x) / 3; }",
        seven_s='.data\n.globl seven\nseven: .long 7\n.section .note.GNU-stack,""\n',
    )
    output(*CLANG, "-Oz", "-flto", "-c", "merged.c")
    output(*CLANG, "-O2", "-c", "native.c")
    output("llvm-ar", "rcs", "libboth.a", "merged.o", "native.o")
    found = apply(["main.cpp", "libboth.a", "seven.s"], *SMALL, *flags)
    assert output("./ours") == "40\nx\n"
    output("sh", "-c", found["command"])
    assert size("ours") == found["cost"]


def test_inputs_keep_their_order_among_the_flags():
    for name in "abcd":
        Path(f"{name}.c").write_text(
            "int putchar(int);"
            f"__attribute__((constructor)) static void start(void) {{ putchar('{name}'); }}"
        )
    write(main_c="int main(void) {}")
    output(*CLANG, "-c", "b.c", "c.c", "d.c")
    output("llvm-ar", "rcs", "libc2.a", "c.o")
    output("llvm-ar", "rcs", "libd.a", "d.o")
    words = ["b.o", "a.c", "-Wl,--whole-archive", "libc2.a", "-Wl,--no-whole-archive", "libd.a"]
    found = apply(["main.c"], "-flto", *words)
    assert found["baseline"] == stock("main.c", "-flto", *words)
    assert output("./ours") == output("./stock")
    assert sorted(output("./ours")) == list("abc")


SAY = """int printf(const char*, ...); volatile int v;
void say(const char* text) { v = 1; v = 2; v = 3; printf(text); v = 4; v = 5; v = 6; }"""
TALK = r"""void say(const char*); int puts(const char*);
int main(void) { puts("one"); say("two\n"); say("three\n"); say("four\n"); }"""
LIBRARIES = {
    "wrapped": (
        "int puts(const char*); int __wrap_printf(const char* s, ...) { return puts(s + 1); }",
        ["-Wl,--wrap=printf"],
    ),
    "own puts": (
        "int putchar(int); __attribute__((noinline)) int puts(const char* text)"
        "{ while (*text) putchar(*text++ ^ 32); return 0; }",
        [],
    ),
}


@pytest.mark.parametrize("name", LIBRARIES)
def test_no_call_turns_into_one_to_another_library_function(name):
    library, flags = LIBRARIES[name]
    write(talk_c=TALK, say_c=SAY, library_c=library)
    sources = ["talk.c", "say.c", "library.c"]
    stock(*sources, "-flto", *flags)
    apply(sources, "-flto", *flags, plan={"sites": {"say": "inline=always"}})
    assert output("./ours") == output("./stock")


def test_the_program_s_calloc_does_not_come_to_call_itself():
    write(
        main_c="""void *get(long), *zalloc(long);
        void* calloc(unsigned long n, unsigned long size) { return zalloc(n * size); }
        void *volatile a, *volatile b, *volatile c;
        void* (*volatile make)(unsigned long, unsigned long) = calloc;
        int main(void) { a = get(1); b = get(2); c = zalloc(3); return *(char*)make(4, 4); }""",
        zalloc_c="""void *get(long), *memset(void*, int, unsigned long);
        void* zalloc(long n) { void* p = get(n); if (p) memset(p, 0, n); return p; }""",
        get_c="""void* malloc(unsigned long); volatile int v;
        void* get(long n) { v = 1; v = 2; v = 3; v = 4; return malloc(n); }""",
    )
    apply(["main.c", "zalloc.c", "get.c"], "-flto", plan={"sites": {"get": "inline=always"}})
    assert run("./ours", timeout=60).returncode == 0


def test_a_name_that_assembly_uses_stays():
    write(
        main_c=r"""__attribute__((used)) static int f(void) __asm__("f.7");
        static int f(void) { return 0; }
        __asm__(".text\n.globl main\nmain: jmp f.7");"""
    )
    assert apply(["main.c"], "-flto")["notes"] == []
    assert run("./ours").returncode == 0


def test_an_object_with_control_flow_integrity_is_refused():
    write(
        k_c="int (*volatile p)(int); void k(void) { p(1); }",
        main_c="void k(void); int main() { k(); }",
    )
    cfi = ["-fsanitize=cfi", "-fvisibility=hidden", "-fno-sanitize-ignorelist"]
    output(*CLANG, "-Oz", "-flto", *cfi, "-c", "k.c")
    result = run("passgym", "tune", "main.c", "k.o", "--", "-flto")
    assert (result.returncode, "-fsanitize=cfi" in result.stderr) == (2, True)


def test_a_shared_library_exports_what_its_version_script_says():
    write(
        a_c="int inner(int); int outer(int x) { return inner(x) + 1; }",
        b_c="int inner(int x) { return 2 * x; }",
        exports_map="V1 { global: outer; local: *; };",
    )
    apply(["a.c", "b.c"], "-flto", "-fPIC", "-shared", "-Wl,--version-script=exports.map")
    assert output("llvm-nm", "-D", "-j", "--defined-only", "ours").split() == ["outer@@V1"]


def test_firmware_keeps_its_vectors_and_placed_data_and_no_trial_writes_the_map():
    write(
        start_c="""void reset(void), tick(void);
        __attribute__((section(".vectors"), used))
        void (*const vectors[])(void) = {reset, tick};""",
        main_c="""__attribute__((section(".config"))) const int config[] = {11, 22};
        static int pick(int i, int on) { return on ? config[i] : 0; }
        volatile int ticks;
        void tick(void) { ticks += pick(ticks & 1, 1); }
        void reset(void) { for (;;) ticks = pick(ticks, 0); }""",
        board_ld="""ENTRY(reset) SECTIONS { .vectors 0 : { KEEP(*(.vectors)) }
        .config : { KEEP(*(.config)) } .text : { *(.text*) } .bss 0x20000000 : { *(.bss*) }
        /DISCARD/ : { *(.ARM.exidx*) } }""",
        out_map="the user's",
    )
    flags = [
        "--target=thumbv7em-none-eabi",
        "-mcpu=cortex-m4",
        "-nostdlib",
        "-T",
        "board.ld",
        *SMALL,
    ]
    arguments = ["start.c", "main.c", "--budget=6", "-o", "ours", "--", *flags, "-Wl,-Map=out.map"]
    found = report("tune", *arguments)
    assert found["cost"] <= found["baseline"] == stock("start.c", "main.c", *flags)
    assert section("ours", ".config") == section("stock", ".config")
    assert "00000000 R vectors" in output("llvm-nm", "ours").replace(" r ", " R ")
    assert found["bytes"]["zeroed"] == 4
    assert Path("out.map").read_text() == "the user's"


def test_equal_names_are_counted_apart_whatever_else_clashes():
    def sites(other):
        for name in "abc":
            Path(f"{name}.c").write_text(
                f"""volatile int v{name}; {other}
                __attribute__((noinline)) static void f(void) {{ v{name} = 1; }}
                void {name}(void) {{ f(); }}"""
            )
        env = passgym.PlanEnv()
        flags = ["b.c", "c.c", "-flto", "-fPIC", "-shared"]
        steps = finish(env, env.reset(options={"program": "a.c", "flags": flags})[1])
        return {info["site"] for _, info in steps if info["site"].startswith("f")}

    assert sites("") == sites("__attribute__((used)) static void e(void) {}") == {"f", "f.2", "f.3"}


def test_a_manifest_s_program_is_run_and_its_episode_survives_a_pickle(pack):
    Path("pack.toml").write_text(f'sources = {PACK}\nflags = ["-flto"]\n[program]\n')
    assert report("apply", "pack.toml", "--passes", "baseline gvn-hoist")["checked"]
    env = passgym.PlanEnv(max_sites=1)
    info = env.reset(options={"program": "pack.toml"})[1]
    Path("test.c").unlink()
    env = pickle.loads(pickle.dumps(env))
    steps = finish(env, info, at_random(1, 0.3))
    env.write("ours")
    assert steps[-1][1]["cost"] == size("ours")
    assert run("./ours").returncode == 0


def test_an_edit_to_an_archive_is_seen(pack):
    env, costs = passgym.PlanEnv(), []
    for level in "-Oz", "-O0":
        output(*CLANG, level, "-c", *PACK[1:])
        output("llvm-ar", "rcs", "libpack.a", *(name.replace(".c", ".o") for name in PACK[1:]))
        flags = ["-flto", "-L.", "-lpack"]
        env.reset(options={"program": "test.c", "flags": flags})
        costs.append(env.baseline_cost())
        assert costs[-1] == stock("test.c", *flags)
    assert costs[0] < costs[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*PACK, "--", "-flto", "-fuse-ld=bfd"], "Give -fuse-ld=lld"),
        ([*PACK, "--", "-flto", "-Wl,--lto-O3"], "changes the linker's passes"),
        ([*PACK, "--", "-flto", "-Wl,--lto-partitions=2"], "changes the linker's passes"),
        ([*PACK, "--", "-flto", "-fsanitize=cfi"], "-fsanitize=cfi is not supported"),
        ([*PACK, "--", "-flto", "-Wl,--oformat=binary,-znorelro"], "leave out --oformat"),
        ([*PACK, "--", "-flto", "-c"], "leave out -c"),
        ([*PACK, "--objective=cycles", "--", "-flto"], "the objective must be size"),
        ([*PACK, "-o", "a.o", "--", "-flto"], "the output is a linked file"),
        ([*PACK, "thin.o", "-o", "thin", "--", "-flto"], "compile it with -flto=full"),
        (["test.c", "--", "-flto"], "undefined symbol"),
        ([*PACK, "gone.a", "--", "-flto"], "gone.a"),
        (PACK, "a second input needs `-- -flto`"),
    ],
)
def test_a_link_that_cannot_be_tuned_is_refused_with_the_cause(pack, words, cause):
    write(thin_c='__attribute__((constructor)) void first(void) { __asm__ volatile(""); }')
    output(*CLANG, "-Oz", "-flto=thin", "-c", "thin.c")
    result = run("passgym", "tune", *words)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize("name", ["limit.h", "extra.ld"])
def test_the_output_overwrites_no_header_or_script(name):
    Path("limit.h").write_text("#define LIMIT 0\n")
    Path("extra.ld").write_text("extra = 1;\n")
    Path("main.c").write_text('#include "limit.h"\nint main(void) { return LIMIT; }')
    before = Path(name).read_text()
    result = run("passgym", "tune", "main.c", "--budget=0", "-o", name, "--", "-flto", "extra.ld")
    assert (result.returncode, Path(name).read_text()) == (2, before)


def firmware_with(flash_bytes):
    Path("main.c").write_text(
        """volatile int counter = 5;
        __attribute__((section(".ramfunc"), noinline)) void fast(void) { counter++; }
        void _start(void) { for (;;) fast(); }"""
    )
    Path("board.ld").write_text(
        f"""MEMORY {{ FLASH : ORIGIN = 0, LENGTH = {flash_bytes}
                     RAM : ORIGIN = 0x20000000, LENGTH = 4K }}
        SECTIONS {{ .text : {{ *(.text*) }} > FLASH  /DISCARD/ : {{ *(.ARM.exidx*) }}
                   .data : {{ *(.ramfunc) *(.data*) }} > RAM AT > FLASH }}"""
    )
    flags = ["-flto", "--target=thumbv7em-none-eabi", "-nostdlib", "-T", "board.ld"]
    return ["tune", "main.c", "--budget=0", "-o", "image", "--", *flags]


def test_a_function_among_the_variables_counts_as_ram():
    found = report(*firmware_with(4096))
    rows = map(str.split, output("llvm-size", "-A", "image").splitlines())
    assert found["bytes"]["data"] == next(int(row[1]) for row in rows if row[:1] == [".data"]) > 4


def test_firmware_that_does_not_fit_gets_the_remedy():
    assert "Enlarge that region" in run("passgym", *firmware_with(8)).stderr
