import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from helpers import CLANG, DATA, ROOT, output, wait_until
from tracking import STORE, query, record, stored, track, track_json

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

SUM = "float sum(float* a, int n) { float s = 0; while (n--) s += a[n]; return s; }\n"
SAMPLES = [
    SUM,
    "long divide(long a, long b) { return a / b + a % 7; }\n",
    'int puts(const char*); int greet(int a) { return a ? puts("hello") + 1 : 0; }\n',
    "void scale(int* restrict a, int* restrict b) { for (int i = 0; i < 64; i++) a[i] *= b[i]; }\n",
]


def stock_mca(assembly, triple, cpu, iterations):
    command = ["llvm-mca", f"-mtriple={triple}", f"-mcpu={cpu}", f"-iterations={iterations}"]
    return json.loads(output(*command, "--json", input=assembly))["CodeRegions"][0]["SummaryView"]


@pytest.mark.parametrize(
    ("compiler", "target", "cpu"),
    [
        ("gcc", "x86_64", "skylake-avx512"),
        ("clang", "x86_64", "znver3"),
        ("clang", "aarch64", "neoverse-n1"),
        ("clang", "aarch64", "cortex-a55"),
        ("clang", "riscv64", "sifive-u74"),
    ],
)
def test_figures_are_those_of_stock_tools(compiler, target, cpu):
    triple = f"{target}-linux-gnu"
    stock = ["gcc"] if compiler == "gcc" else [*CLANG, f"--target={triple}"]
    for number, source in enumerate(SAMPLES):
        Path(f"{number}.c").write_text(source)
    track("record", ".", "--label", "a", "--cc", compiler, "--target", target, "--cpu", cpu)
    rows = stored("file")
    assert len(rows) == len(SAMPLES)
    for file, row in rows.items():
        output(*stock, "-O2", "-c", file, "-o", "stock.o")
        symbols = [line.split() for line in output("llvm-nm", "-S", "stock.o").splitlines()]
        assert [int(s[1], 16) for s in symbols if s[-1] == row["function"]] == [row["bytes"]]
        # RISC-V's assembler expands what the compiler writes as one instruction.
        written = [] if target == "riscv64" else [output(*stock, "-O2", "-S", file, "-o", "-")]
        for assembly in [row["assembly"], *written]:
            once, repeated = (stock_mca(assembly, triple, cpu, n) for n in (1, 100))
            assert row["instructions"] == once["Instructions"] == len(row["opcodes"].split())
            assert (row["uops"], row["latency"]) == (once["TotaluOps"], once["TotalCycles"])
            assert row["throughput"] == pytest.approx(once["BlockRThroughput"])
            assert row["cycles"] == pytest.approx(repeated["TotalCycles"] / 100)


def test_the_matrix_has_every_combination_that_works():
    matrix = ["--cc", "gcc", "--cc", "clang-14", "--flags=-O1", "--flags", "-O3 -ffast-math"]
    result = record("a", SUM, *matrix, "--target", "X86-64", "--target", "wasm")
    assert "left out: --cc gcc --flags -O1 --target wasm32" in result.stderr
    rows = stored("compiler", "variant", "target")
    assert len(rows) == 6
    assert "addps" in rows["clang-14", "-O3 -ffast-math", "x86_64"]["opcodes"]
    assert "addps" not in rows["clang-14", "-O1", "x86_64"]["opcodes"]
    assert "version 14" in rows["clang-14", "-O1", "x86_64"]["version"]
    web = rows["clang-14", "-O1", "wasm32"]
    assert (web["cycles"], web["reason"]) == (None, None)
    assert "f32.add" in web["opcodes"].split()
    output("clang-14", "--target=wasm32", "-O1", "-c", "code.c")
    assert int(output("llvm-nm", "-S", "code.o").split()[1], 16) == web["bytes"]


def test_a_passgym_configuration_is_a_compiler():
    Path("my tuned.toml").write_text('[default]\npasses = "baseline reg2mem"\n')
    Path("broken.toml").write_text('[default]\nopt_passes = "no-such-pass"\n')
    result = record("a", SUM, "--cc", "clang", "--cc", "my tuned.toml", "--cc", "broken.toml")
    rows = stored("compiler")
    assert rows["my tuned.toml"]["bytes"] > rows["clang"]["bytes"] == rows["broken.toml"]["bytes"]
    assert "built as without passgym" in rows["broken.toml"]["reason"] in result.stderr
    assert rows["my tuned.toml"]["reason"] is None


def test_data_among_the_code_and_padding_are_not_instructions():
    source = "float scale(float a) { return a * 3.14159f; }\n"
    source += "int pick(int a, int b, int c) { return a == b ? c : a; }\n"
    targets = ["armv7", "thumbv7em-none-eabihf", "wasm32", "x86_64-pc-windows-msvc"]
    record("a", source, *(f"--target={each}" for each in targets), "--cpu=cortex-a57")
    rows = stored("function", "target")
    assert [len(rows["scale", each]["opcodes"].split()) for each in targets[:2]] == [3, 3]
    assert "select" in rows["pick", "wasm32"]["opcodes"].split()
    assert rows["scale", targets[3]]["bytes"] == 9


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_function_that_does_not_compile_leaves_the_others(compiler):
    Path("near.h").write_text("enum { kThree = 3 };\n")
    source = """\ufeff#include "near.h"
        struct pair { int a, b; } __attribute__((packed));  /* { */
        int table[] = {1, '}', 3};
        struct pair good(int a) { return (struct pair){a, kThree}; }
        static inline int typo(int a) {
          return a + nowhere;  // }
        }
        int caller(int a) { return typo(a) * 2; }
        void foreign(void) { __asm__("no_such_instruction"); }
        __attribute__((noinline)) int apart(int a) { return a.b; }
        int after(int a) { return apart(a) * 3; }
        int last(int a) { return table[a]; }
    """
    record("a", source.replace("\n", "\r\n"), "--cc", compiler)
    rows = stored("function")
    assert set(rows) == {"good", "caller", "foreign", "apart", "after", "last"}
    assert rows["good"]["cycles"] > 0 < rows["last"]["cycles"]
    assert "code.c:6" in rows["caller"]["reason"]
    assert "no_such_instruction" in rows["foreign"]["reason"]
    assert rows["caller"]["bytes"] is rows["after"]["bytes"] is rows["foreign"]["bytes"] is None


def test_a_file_that_does_not_compile_has_the_functions_that_it_has_elsewhere():
    Path("never.c").write_text('#include "missing.h"\n')
    source = "#ifdef __aarch64__\n#error not ported\n#endif\n" + SUM
    record("a", source, "never.c", "--target", "x86_64", "--target", "aarch64")
    rows = stored("function", "target")
    assert "not ported" in rows["sum", "aarch64"]["reason"]
    assert rows["sum", "x86_64"]["reason"] is None
    assert "missing.h" in rows["(the whole file)", "x86_64"]["reason"]
    assert "no function" in track("record", "never.c", "--label", "b", status=1).stderr


def test_a_function_that_cannot_be_analysed_keeps_what_is_known():
    source = """
        void wide(void) { __asm__("vpermb %zmm0, %zmm1, %zmm2"); }
        void noise(void) { __asm__(".byte 0x06"); }
        void huge(void) { __asm__(".rept 20001\\nincl %eax\\n.endr"); }
    """
    record("a", source + SUM, "--cpu", "btver2")
    rows = stored("function")
    assert rows["wide"]["reason"] == "the model of btver2 has no vpermb"
    assert rows["wide"]["opcodes"] == "vpermb retq"
    assert (rows["noise"]["bytes"], rows["noise"]["instructions"]) == (2, None)
    assert "over 20000" in rows["huge"]["reason"]
    assert rows["sum"]["cycles"] > 0


def test_cxx_functions_have_readable_names_that_tell_them_apart():
    source = """
        struct A { A(); virtual ~A(); int x; };
        A::A() : x(1) {}
        A::~A() {}
        template <class T> T twice(T t) { return t + t; }
        template long twice(long);
        bool operator<(const A& a, const A& b) { return a.x < b.x; }
    """
    record("a", source, name="code.cpp")
    names = {"A::A()", "A::~A()", "twice<long>(long)", "operator<(A const&, A const&)"}
    assert names < set(stored("function"))


def test_a_manifest_gets_its_entry_timed_where_it_can_run():
    targets = ["--target", "x86_64", "--target", "aarch64", "--cc", "gcc", "--cc", "clang"]
    Path("code.c").write_text("void step(float*); void twice(float* a) { step(a); step(a); }")
    Path("step.c").write_text(
        "void step(float* a) { for (int i = 0; i < 64; i++) a[i] += BUG; }\n".replace(
            "BUG", "\n#ifdef __OPTIMIZE_SIZE__\n2\n#else\n1\n#endif\n"
        )
    )
    Path("twice.toml").write_text(
        'sources = ["code.c", "step.c"]\n[kernel]\nentry = "twice"\n'
        'args = [{ name = "a", type = "f32", shape = [64], output = true }]\n'
    )
    track("record", "twice.toml", "--label", "a", *targets, "--flags=-O2", "--flags=-Os")
    rows = stored("function", "compiler", "variant", "target")
    assert rows["twice", "gcc", "-O2", "x86_64"]["seconds"] > 0
    assert rows["twice", "clang", "-O2", "aarch64"]["seconds"] is None
    assert rows["step", "clang", "-O2", "x86_64"]["seconds"] is None
    wrong = rows["twice", "clang", "-Os", "x86_64"]
    assert wrong["seconds"] is None
    assert wrong["reason"].startswith("when run: ")


def test_a_programs_manifest_gets_its_main_timed():
    Path("whole.c").write_text("int main(void) { return 0; }\n")
    Path("whole.toml").write_text('sources = ["whole.c"]\n[program]\n')
    track("record", "whole.toml", "--label", "a", "--cc", "gcc", "--cc", "clang", "--", "-O2")
    rows = stored("function", "compiler")
    assert all(rows["main", compiler]["seconds"] > 0 for compiler in ["gcc", "clang"])


def test_the_label_is_the_revision_and_files_go_by_their_place_in_the_repository():
    def git(*words):
        return output(
            "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words
        )

    Path("src").mkdir()
    Path("src/code.c").write_text(SUM)
    assert "give --label" in track("record", "src/code.c", status=2).stderr
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "One")
    track("record", "code.c", "--db", f"../{STORE}", cwd="src")
    first = git("rev-parse", "HEAD").strip()
    Path("src/code.c").write_text(SUM.replace("s += a[n]", "s += 1 / a[n]"))
    assert track_json("record", Path("src/code.c").absolute())["label"] == first[:12] + "-dirty"
    assert "-dirty was recorded after" in track("diff", "HEAD", "HEAD").stderr
    track("diff", "HEAD", "HEAD-dirty", status=1)
    git("commit", "-qam", "Two")
    track("record", "src")
    assert {row["file"] for row in stored("label").values()} == {"src/code.c"}
    for before in ["HEAD~1", first, first[:7]]:
        assert "sum" in track("diff", before, "HEAD", status=1).stdout


def test_shallow_clones_of_one_repository_are_one_project():
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-C", "origin"]
    output("git", "init", "-q", "origin")
    for number in range(2):
        Path("origin/a.c").write_text(SAMPLES[number])
        output(*git, "add", ".")
        output(*git, "commit", "-qm", "Change")
        output("git", "clone", "-q", "--depth=1", Path("origin").resolve().as_uri(), str(number))
        track("record", "a.c", "--label=main", f"--db=../{STORE}", cwd=str(number))
    assert list(stored("file")) == ["a.c"]


def test_recording_again_replaces_only_that_file_and_build():
    record("a", SUM + SAMPLES[1])
    record("a", SAMPLES[3], name="other.c")
    record("a", SUM + SAMPLES[1], "--cc", "gcc")
    record("a", SUM)
    kept = [("sum", "clang"), ("scale", "clang"), ("sum", "gcc"), ("divide", "gcc")]
    assert set(stored("function", "compiler")) == set(kept)


@pytest.mark.parametrize("broken", ['#include "missing.h"\n', SUM.replace("a[n]", "typo")])
def test_a_file_that_fails_now_keeps_its_records(broken):
    record("a", SAMPLES[3], name="other.c")
    record("a", SUM)
    before = stored("function")
    Path("other.c").write_text(SAMPLES[1])
    assert "keep their earlier records: code.c" in record("a", broken, "other.c", status=1).stderr
    assert set(stored("function")) == {"sum", "divide"}
    assert stored("function")["sum"] == before["sum"]


def test_files_of_one_name_from_two_folders_are_both_kept():
    for label, folders in [("a", "xyyx"), ("b", "yx")]:
        for folder in folders:
            Path(folder).mkdir(exist_ok=True)
            Path(folder, "a.c").write_text(SUM if folder == "x" else SAMPLES[1])
            track("record", "a.c", "--label", label, "--db", f"../{STORE}", cwd=folder)
    files = {"sum": "a.c", "divide": str(Path("y/a.c").resolve())}
    assert set(stored("label", "function", "file")) == {
        (label, *pair) for label in "ab" for pair in files.items()
    }


def test_a_file_that_has_gone_from_a_recorded_folder_is_removed():
    Path("src").mkdir()
    for name, text in [("src/a.c", SUM), ("src/b.c", SAMPLES[1]), ("outside.c", SAMPLES[3])]:
        Path(name).write_text(text)
    for label in "ab":
        track("record", ".", "--label", label)
    Path("src/b.c").unlink()
    Path("outside.c").unlink()
    track("record", "src", "--label", "b")
    changes = track_json("diff", "a", "b", "--strict", status=1)["changes"]
    assert [change["function"] for change in changes] == ["divide"]


def test_a_time_stays_for_as_long_as_the_code_is_the_same():
    Path("whole.toml").write_text('sources = ["whole.c"]\n[program]\n')
    times = []
    for status, options in [(0, []), (0, ["--no-time"]), (1, ["--no-time"])]:
        Path("whole.c").write_text(f"int main(void) {{ return {status}; }}\n")
        track("record", "whole.toml", "--label", "a", *options)
        times.append(stored("function")["main"]["seconds"])
    assert times[0] > 0
    assert times[1:] == [times[0], None]


def test_jobs_record_at_once_into_a_new_store():
    Path("code.c").write_text(SUM)
    command = ["passgym", "track", "record", "code.c"]
    jobs = [
        subprocess.Popen([*command, "--label", f"l{i % 2}", f"--flags=-DN={i}"]) for i in range(6)
    ]
    assert [job.wait() for job in jobs] == [0] * 6
    assert len(stored("label", "variant")) == 6


def test_a_run_that_is_killed_while_it_writes_leaves_nothing():
    record("before", SUM)
    Path("many.c").write_text(
        "".join(f"int f{i}(int a) {{ return a + {i}; }}\n" for i in range(99))
    )
    # A reader keeps the writer from committing, so it is surely killed within its transaction.
    reader = sqlite3.connect(STORE)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM results").fetchall()
    job = subprocess.Popen(["passgym", "track", "record", "many.c", "--label", "killed"])
    wait_until(Path(f"{STORE}-journal").exists)
    job.send_signal(signal.SIGKILL)
    job.wait()
    reader.close()
    assert track_json("report")["label"] == "before"
    assert len(query("SELECT * FROM functions")) == len(query("SELECT * FROM labels")) == 1


def test_a_store_that_was_left_half_written_is_as_it_was_before():
    record("a", SUM, "--db", "live.db")
    with closing(sqlite3.connect("live.db")) as writer:
        writer.execute("PRAGMA cache_size = 1")  # So that changes reach the file before a commit.
        writer.execute("UPDATE labels SET name = 'half'")
        writer.execute("UPDATE listings SET assembly = zeroblob(1000000)")
        for end in ["", "-journal"]:
            shutil.copy("live.db" + end, STORE + end)
    assert Path(STORE).stat().st_size > 500_000
    assert track_json("report")["label"] == "a"


def make_foreign(kind, path):
    if kind == "text":
        path.write_text("my notes\n")
    elif kind == "newer":
        record("a", SUM, "--db", path)
        query("PRAGMA user_version = 99", store=path)
    else:
        connection = sqlite3.connect("theirs.db")
        connection.execute(f"PRAGMA journal_mode = {kind}")
        connection.execute("CREATE TABLE results (a)")
        for file in Path().glob("theirs.db*"):
            shutil.copy(file, file.name.replace("theirs.db", path.name))
        connection.close()


@pytest.mark.parametrize("kind", ["text", "newer", "delete", "wal"])
def test_a_file_that_is_not_our_store_is_refused_untouched(kind):
    Path("code.c").write_text(SUM)
    make_foreign(kind, Path(STORE))
    before = {file: file.read_bytes() for file in Path().iterdir()}
    for command in [["record", "code.c", "--label", "a"], ["report"], ["diff", "a", "a"]]:
        assert STORE in track(*command, status=2).stderr
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_store_of_version_1_opens():
    shutil.copy(DATA / "track-1.db", STORE)
    diff = track_json("diff", "one", "two", status=1)
    assert [change["function"] for change in diff["changes"]] == ["sum"] * 2
    assert "addss" in track("report", "--assembly").stdout
    before = query("SELECT * FROM records")
    record("three", SUM)
    assert query("SELECT * FROM records WHERE label != 'three'") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.c"], "missing.c"),
        ([], "nothing to record"),
        ([str(ROOT / "examples/make-library/pack.h")], "--wrap"),
        (["code.c", "--cc", "clang", "--cc", "no-such-cc"], "no-such-cc"),
        (["code.c", "--cc", "gcc", "--target", "wasm32"], "wasm32-gcc"),
        (["code.c", "--target", "vax"], "vax"),
        (["code.c", "--cpu", "cortex-a55"], "cortex-a55"),
        (["code.c", "--db", "no/such/place.db"], "no/such"),
        (["code.c", "--db", ""], "--db"),
        (["code.c", "--", "-fno-such-flag"], "-fno-such-flag"),
        (["code.c", "--flags=-O1", "--", "-I"], "'-I' is missing"),
        (["code.c", "--cc", "gcc", "--flags=-O1 -I"], "missing path after '-I'"),
        (["--wrap", "missing.h"], "not found"),
        (["--wrap", "stdio.h", "--match", "^put.*"], "as in a shell"),
    ],
)
def test_bad_input_is_named_and_leaves_no_store(arguments, cause):
    Path("code.c").write_text(SUM)
    assert cause in track("record", "--label", "a", *arguments, status=2).stderr
    assert os.listdir() == ["code.c"]
