"""Each way to install, used away from the checkout and with no toolchain on PATH."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from helpers import BUILD, ROOT, output, run, size

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

SOURCE = ROOT / "examples/tokenizer.c"
EPISODE = """
import sqlite3, numpy, gymnasium as gym, passgym
env = gym.make("passgym/Size-v0", horizon=5)
env.reset(seed=0)
rewards = [env.step(env.unwrapped.action_names.index("sroa"))[1] for _ in range(5)]
assert rewards[0] > 0
print(passgym.__file__)
"""


def bare(*folders, **more):
    return {"PATH": ":".join([*map(str, folders), "/usr/bin", "/bin"]), "HOME": os.getcwd(), **more}


def assert_works(programs, home, python, **more):
    env = bare(programs, **more)
    found = json.loads(output("passgym", "suggest", SOURCE, "-o", "a.o", "--json", env=env))
    assert size("a.o") == found["cost"] < found["baseline"]
    Path("b.cpp").write_text("#include <string>\nint main() { return std::string().size(); }")
    tuned = env | {"PASSGYM_OPTIONS": "--passes 'baseline gvn-hoist'"}
    assert run("passgym-c++", "b.cpp", env=tuned).stderr == ""
    output("./a.out")
    Path("c++").symlink_to(programs / "passgym-c++")
    output("./c++", "b.cpp", env=tuned)
    files = [home / "bin/passgym", home / "bin/passgym-service", *home.glob("_core*.so")]
    for line in output("ldd", *files, env=env).splitlines():
        assert re.search(rf"{re.escape(str(home))}|\s/lib|vdso", line)
        assert "libstdc++" not in line or str(home) in line
    if python:
        assert output(python, "-c", EPISODE, env=env).startswith(str(home))


def embedding_compiler():
    """The system's, unless the library needs the runtime of clang's sanitizers."""
    sanitizers = re.search(r"-fsanitize=\S+", (BUILD / "CMakeCache.txt").read_text())
    if not sanitizers:
        return ["-DCMAKE_CXX_COMPILER=g++"]
    return [f"-DCMAKE_CXX_COMPILER={shutil.which('clang++')}", f"-DCMAKE_CXX_FLAGS={sanitizers[0]}"]


def test_cmake_installs_programs_and_a_library_that_the_systems_compiler_links():
    for _ in range(2):
        output("cmake", "--install", BUILD, "--prefix", "first place")
    prefix = Path("first place").rename("moved").absolute()
    assert_works(prefix / "bin", prefix, python=None)
    cmake = shutil.which("cmake")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", *embedding_compiler()]
    output(cmake, "-S", ROOT / "examples/embed", "-B", "embed", *options, env=bare())
    output(cmake, "--build", "embed", env=bare())
    assert f"{size('a.o')} with the policy" in output("embed/shrink", SOURCE, "b.o", env=bare())
    assert "missing.c" in run("embed/shrink", "missing.c", "b.o", env=bare()).stderr

    (prefix / "bin/passgym-train").unlink(missing_ok=True)
    assert "LibTorch" in run(prefix / "bin/passgym", "train").stderr
    old = run(prefix / "bin/passgym", "suggest", SOURCE, env=bare(PASSGYM_CLANG="clang-14"))
    assert "apt-get install clang-22" in old.stderr
    (prefix / "share/passgym/size.policy").unlink()
    assert "FAILED  policies" in run(prefix / "bin/passgym", "doctor", env=bare()).stdout


def test_the_files_of_a_wheel_work_by_themselves():
    site = Path("site").absolute()
    shutil.copytree(ROOT / "python/passgym", site / "passgym")
    output("cmake", "--install", BUILD, "--component", "wheel", "--prefix", site)
    for script in (site / "scripts").iterdir():  # As pip does.
        script.write_text(script.read_text().replace("#!python", f"#!{sys.executable}"))
    assert_works(site / "scripts", site / "passgym", sys.executable, PYTHONPATH=str(site))


@pytest.mark.skipif("PASSGYM_TEST_PIP" not in os.environ, reason="each builds for minutes")
@pytest.mark.parametrize("route", ["folder", "git", "wheel"])
def test_pip_installs_into_a_new_environment(route, tmp_path):
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    kept["PATH"] = "/usr/local/bin:/usr/bin:/bin"
    output("/usr/bin/python3", "-m", "venv", tmp_path / "venv", env=kept)
    programs = tmp_path / "venv/bin"
    source = f"git+{ROOT.as_uri()}" if route == "git" else ROOT
    if route == "wheel":
        output(programs / "pip", "wheel", "--no-deps", ROOT, env=kept, timeout=3600)
        (source,) = Path().glob("passgym-*.whl")
    output(programs / "pip", "install", source, env=kept, timeout=3600)
    (home,) = tmp_path.glob("venv/lib/*/site-packages/passgym")
    assert_works(programs, home, programs / "python")
