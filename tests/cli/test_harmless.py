"""Data cannot write a file, and no output replaces an input."""

import os
import re
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, output, report, run
from launching import launch

import passgym

WRITERS = [
    "-wholeprogramdevirt-write-summary=victim",
    "-lowertypetests-write-summary=victim",
    "passgym-option<info-output-file=victim>",
    "passgym-apart<*|info-output-file=victim|>(no-op-module)",
    "dot-callgraph",
    "function(dot-cfg)",
]


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/tokenizer.c", "t.c")


@pytest.mark.parametrize("step", WRITERS)
def test_no_pipeline_writes_a_file(step):
    Path("victim").write_text("mine")
    passes = f"{step},wholeprogramdevirt,lowertypetests"
    Path("actions.txt").write_text(passes)
    verbatim = re.sub(r"^-([^,]*)", r"passgym-option<\1>", passes)
    Path("verbatim.toml").write_text(f"[default]\nopt_passes = '{verbatim}'")
    for arguments in [["apply", f"--passes={passes}"], ["tune", "--actions=actions.txt"]]:
        result = run("passgym", *arguments, "t.c")
        assert result.returncode == 2
        assert "cannot stand in a pipeline" in result.stderr
    for options in [f"--passes='{passes}'", "--config verbatim.toml"]:
        assert launch(f"--strict {options}", "-O2", "-c", "t.c").returncode == 1
    assert Path("victim").read_text() == "mine"
    assert sorted(os.listdir()) == ["actions.txt", "t.c", "verbatim.toml", "victim"]


def test_no_option_of_llvms_that_takes_a_name_is_allowed():
    listing = output("opt", "--help-list-hidden")
    names = re.findall(
        r"^ +--?([\w-]+)=<(?:string|file\w*|dir\w*|path\w*|plugin\w*)>", listing, re.M
    )
    assert len(names) > 100
    allowed = set()
    for name in names:
        for option in [f"-{name}", f"-{name}=1"]:
            with pytest.raises(passgym.InputError) as error:
                passgym.PassEnv(actions=[f"{option},no-such-pass"])
            if "known to be harmless" not in str(error.value):
                allowed.add(name)
    names_no_file = r".*-(rule|builtin|attribute)|opt-disable|x86-align-branch|.*-(en|dis)able-rule"
    assert [name for name in allowed if not re.fullmatch(names_no_file, name)] == []


@pytest.mark.parametrize("option", ["--trace=x.jsonl", "--output=x.o"])
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_no_output_replaces_the_source_through_a_link(option, link):
    link("t.c", option.split("=")[1])
    result = run("passgym", "tune", "t.c", "--budget=1", option)
    assert result.returncode == 2
    assert "would replace" in result.stderr
    assert Path("t.c").read_bytes() == (ROOT / "examples/tokenizer.c").read_bytes()


def test_the_replay_command_fails_once_the_source_does():
    command = report("apply", "t.c", "--passes=sroa")["command"]
    Path("t.c").write_text("it does not compile")
    assert run("sh", "-c", command).returncode != 0
    assert not Path("t.o").exists()


def test_a_baseline_at_another_level_is_refused():
    env = os.environ | {"CCC_OVERRIDE_OPTIONS": "#+-O2"}
    result = run("passgym", "tune", "t.c", "--budget=1", env=env)
    assert result.returncode == 2
    assert "CCC_OVERRIDE_OPTIONS" in result.stderr


@pytest.mark.parametrize(("n", "status"), [(32, 0), (16, 2)])
def test_a_case_has_to_meet_the_kernels_assumptions(n, status):
    Path("k.c").write_text(
        "void k(long n, float* a) { __builtin_assume(n % 32 == 0);\n"
        "  for (long i = 0; i < n; i++) a[i] += 1; }\n"
    )
    Path("k.toml").write_text(
        f'sources = ["k.c"]\n[kernel]\nentry = "k"\ncases = [{{ n = {n} }}]\nargs = [\n'
        '{ name = "n", type = "i64" },\n'
        '{ name = "a", type = "f32", shape = ["n"], output = true }]\n'
    )
    result = run("passgym", "apply", "k.toml", "--objective=runtime", "--passes=baseline")
    assert result.returncode == status, result.stderr
    assert ("n=16: it breaks an assumption" in result.stderr) == bool(status)
