"""`passgym.toml`, as the launcher reads it."""

import os
import re
import shutil
from pathlib import Path

import pytest
from helpers import DATA, output, run
from launching import applied, launch, launched, plain

CONFIG = """format_version = 1

[[file]]
pattern = ["src/hot/", "special.c"]
passes = "sroa"

[[tuned]]
pattern = "src/*.c"
passes = "sroa,gvn"

[default]
objective = "size"
passes = "sroa,simplifycfg"
"""


def place(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy("tokenizer.c", name)
    return name


def bodies(ir):
    """With no attribute groups or metadata, whose numbers depend on the other functions."""
    found = re.findall(r"^define [^\n]*?@([\w.]+)\(.*?\n(.*?)^}", ir.decode(), re.M | re.S)
    return {name: re.sub(r"(, ![\w.]+ !| #)\d+", "", body) for name, body in found}


@pytest.mark.parametrize(
    ("source", "passes"),
    [
        ("other.c", "sroa,simplifycfg"),
        ("src/a b.c", "sroa,gvn"),
        ("src/deep/a.c", "sroa,gvn"),
        ("src/hot/a.c", "sroa"),
        ("lib/special.c", "sroa"),
    ],
)
def test_the_entry_of_highest_rank_holds(source, passes):
    Path("passgym.toml").write_text(CONFIG)
    assert launched("", "-O2", "-c", place(source)) == applied(passes, source)


@pytest.mark.parametrize("source", ["a/b/c.c", "a/x/b/c.c", "a/b/y/c.c", "a/x/b/y/c.c"])
def test_each_double_star_may_match_no_directory(source):
    Path("passgym.toml").write_text("[[file]]\npattern = 'a/**/b/**/c.c'\nflags = '-Dx=found'")
    Path(place(source)).write_text("int x;")
    assert b"found" in launched("", "-S", source)


@pytest.mark.parametrize("passes", ["#", "#7"])
def test_passes_that_look_like_a_comment_are_a_warning(passes):
    Path("passgym.toml").write_text(f"[default]\nopt_passes = '{passes}'")
    result = launch("", "-O2", "-c", "tokenizer.c")
    assert result.returncode == 0
    assert "built as without passgym" in result.stderr


def test_the_variable_ranks_above_the_file():
    Path("passgym.toml").write_text(CONFIG)
    assert launched("--passes dce", "-O2", "-c", "tokenizer.c") == applied("dce", "tokenizer.c")
    assert launched("--config none", "-O2", "-c", "tokenizer.c") == plain(
        "-O2", "-c", "tokenizer.c"
    )


def test_it_is_found_from_a_build_directory_elsewhere_or_named(here, monkeypatch):
    Path("passgym.toml").write_text(CONFIG)
    source = str(here / place("src/hot/a.c"))
    (here.parent / "build").mkdir()
    monkeypatch.chdir(here.parent / "build")
    assert launched("", "-c", source) == applied("sroa", source)
    (here / "passgym.toml").rename(here / "my own.toml")
    assert launched("", "-c", source) == plain("-c", source)
    assert launched(f"--config '{here}/my own.toml'", "-c", source) == applied("sroa", source)


def test_a_file_from_windows_reads_the_same():
    text = '[default]\nobjective = "Size"\npasses = """\nsroa,\n  gvn\n"""\n'
    Path("passgym.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert launched("", "-c", "tokenizer.c") == applied("sroa,gvn", "tokenizer.c")


def test_long_pipelines_are_each_files_own_and_keep_the_lines_of_later_mistakes():
    text = "".join(
        f"[[tuned]]\r\npattern = '{name}'\r\nopt_passes = '''\r\nfunction(sroa,\r\n{last})'''\r\n"
        for name, last in [("inventory.c", "dce"), ("tokenizer.c", "gvn")]
    )
    Path("passgym.toml").write_text(text)
    assert launched("", "-c", "tokenizer.c") == applied("sroa,gvn", "tokenizer.c")
    Path("passgym.toml").write_text(text + "wrong = 1")
    assert "passgym.toml:11" in launch("", "-c", "tokenizer.c").stderr


def test_flags_and_an_objective_need_no_pipeline():
    Path("passgym.toml").write_text("[default]\nobjective = 'size'\nflags = ['-fno-inline']\n")
    assert launched("", "-O3", "-c", "tokenizer.c") == plain(
        "-Oz", "-fno-inline", "-c", "tokenizer.c"
    )


def test_a_debug_build_is_left_alone():
    Path("passgym.toml").write_text(CONFIG)
    assert launched("", "-O0", "-c", "tokenizer.c") == plain("-O0", "-c", "tokenizer.c")


def test_tuned_entries_leave_cmakes_debug_build_alone():
    Path("passgym.toml").write_text("[[tuned]]\npattern = '*'\npasses = 'sroa'\n")
    assert launched("", "-g", "-c", "tokenizer.c") == plain("-g", "-c", "tokenizer.c")
    assert launched("", "-g", "-Oz", "-c", "tokenizer.c") != plain("-g", "-Oz", "-c", "tokenizer.c")


def test_lists_add_up_but_only_one_tuned_entry_counts():
    entries = [
        ("[default]", "", "A"),
        ("[[tuned]]", "pattern = '*'", "B"),
        ("[[tuned]]", "pattern = '*.c'", "C"),
        ("[[file]]", "pattern = '*.c'", "D"),
        ("[[file]]", "pattern = 'own.c'\npasses = 'baseline'", "E"),
    ]
    Path("passgym.toml").write_text(
        "".join(f"{kind}\n{keys}\nflags = '-D{name}={name}_'\n" for kind, keys, name in entries)
    )
    for source, expected in [("a.c", "ACD"), ("own.c", "ADE")]:
        Path(source).write_text("int A, B, C, D, E;")
        assert (
            "".join(re.findall(r"^(\w)_:", launched("", "-S", source).decode(), re.M)) == expected
        )


@pytest.mark.parametrize(
    ("option", "unsafe"),
    [("-enable-ipra", "-Dstatic="), ("-enable-machine-outliner=always", "-fcf-protection")],
)
def test_an_option_that_ties_functions_is_dropped_where_it_is_unsafe(option, unsafe):
    body = "(volatile int* p) { p[0] = 1, p[1] = 2, p[2] = 3, p[3] = 4; return"
    Path("calls.c").write_text(
        "".join(
            f"__attribute__((noinline, used)) static int f{i}{body} {i}; }}\n" for i in range(5)
        )
        + "int g(int* x, int y) { f0(x); return *x + y; }\n"
    )
    options = f"--passes='{option} baseline'"
    assert launched(options, "-Oz", "-c", "calls.c") != plain("-Oz", "-c", "calls.c")
    words = ["-Oz", unsafe, "-c", "calls.c"]
    assert " is left out for f0" in launch(options, *words).stderr
    assert Path("calls.o").read_bytes() == plain(*words) != plain(*words, "-mllvm", option)


def test_a_function_that_is_always_inlined_can_keep_exact_floats():
    Path("sum.c").write_text(
        "static inline __attribute__((always_inline)) float lost(float a, float b) {\n"
        "  return a + b - a - b;\n}\n"
        "volatile float big = 1e9f;\nint main(void) { return lost(big, 1) != 0; }\n"
    )
    launched("--fast-math", "-O2", "sum.c")
    assert run("./launched.out").returncode == 0
    Path("passgym.toml").write_text("[[function]]\nname = 'lost'\nfast_math = false\n")
    launched("--fast-math", "-O2", "sum.c")
    assert run("./launched.out").returncode == 1


def test_a_function_has_its_own_pipeline_and_the_rest_the_files():
    loop = "(int* a, int n) { for (int i = 0; i < n; i++) a[i] += i; }\n"
    Path("two.cpp").write_text(f'namespace my {{ void f{loop} }} extern "C" void g{loop}')
    Path("passgym.toml").write_text("[[function]]\nname = 'my::f'\npasses = 'sroa'\n")
    words = ["-O3", "-S", "-emit-llvm", "two.cpp"]
    mixed = bodies(launched("", *words))
    assert mixed["g"] == bodies(plain(*words))["g"]
    assert (
        mixed["_ZN2my1fEPii"]
        == bodies(launched("--config none --passes sroa", *words))["_ZN2my1fEPii"]
    )
    assert "x i32>" in mixed["g"]
    assert "x i32>" not in mixed["_ZN2my1fEPii"]


@pytest.mark.parametrize("names", ["*", "main", "*[a-f]", "*[g-z]"])
@pytest.mark.parametrize("flags", [["-O2"], ["-Oz", "-g", "-fPIC"]])
def test_a_program_behaves_the_same_with_any_functions_apart(names, flags):
    Path("passgym.toml").write_text(
        f"[[function]]\nname = '{names}'\npasses = 'default<O3>'\nmllvm = '-unroll-threshold=0'\n"
    )
    for source, driver in [(DATA / "apart.c", "gcc"), (DATA / "apart.cpp", "g++")]:
        words = [f"--driver-mode={driver}", *flags, source]
        launched("", *words)
        plain(*words)
        assert output("./launched.out") == output("./plain.out")
        launched("", "-c", *words)
        output("llvm-dwarfdump", "--verify", "launched.out")


def test_a_back_end_option_for_one_function_is_a_warning():
    Path("passgym.toml").write_text("[[function]]\nname = 'f'\nmllvm = '-enable-misched=false'\n")
    result = launch("", "-O2", "-c", "tokenizer.c")
    assert "can only be set for a whole file" in result.stderr
    assert Path("tokenizer.o").read_bytes() == plain("-O2", "-c", "tokenizer.c")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format_version = 3", "format_version"),
        ("[default]\npases = 'gvn'", "passgym.toml:2"),
        ("[default]\nsuggest = 'size'\npasses = 'gvn'", "cannot stand beside suggest"),
        ("[default]\nobjective = 'speed'", "size, runtime"),
        ("[default]\nfast_math = 'quick'", "quick"),
        ("[[file]]\npasses = 'gvn'", "pattern"),
        ("[[function]]\nname = 'f(int)'", "leave out the parameters"),
        ("[default", "passgym.toml:1"),
        pytest.param("\n" + "a." * 200_000 + "a = 1", ":2: a key or value has over", id="dots"),
        (f"[[file]]\npattern = '{'**/' * 9}'", "over 8 times"),
    ],
)
def test_a_mistake_stops_the_build_and_says_where(text, message):
    Path("passgym.toml").write_text(text)
    result = launch("", "-O2", "-c", "tokenizer.c")
    assert result.returncode == 2
    assert message in result.stderr
    assert not Path("tokenizer.o").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize(
    ("repository", "is_read"), [("src/.git", False), ("elsewhere/.git", False), (".git", True)]
)
def test_another_users_file_is_read_only_inside_the_repository(repository, is_read):
    Path(repository).mkdir(parents=True)
    Path(place("src/a.c")).write_text("int x;")
    Path("passgym.toml").write_text("[default]\nflags = '-Dx=found'")
    os.chown("passgym.toml", 65534, 65534)
    result = launch("", "-S", "a.c", "-o", "-", cwd="src")
    assert ("found" in result.stdout) == is_read
    assert ("belongs to another user" in result.stderr) != is_read
