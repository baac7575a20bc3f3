import shutil

import pytest
from helpers import DATA, run

AWKWARD_NAME = '=a<b & "c",.c'
PROGRAMS = [AWKWARD_NAME, "broken.c", "dataset://kernels-v0/branchy/3"]


@pytest.fixture(scope="session")
def benchmarked(tmp_path_factory):
    """A folder with a finished benchmark of every strategy, in every format."""
    folder = tmp_path_factory.mktemp("a benchmark")
    shutil.copy(DATA / "inventory.c", folder / AWKWARD_NAME)
    (folder / "broken.c").write_text("int f(void) { return <b>; }\n")
    outputs = [f"-oout.{extension}" for extension in ["html", "svg", "csv", "json"]]
    options = ["--budget=8", "--seeds=1", "--jobs=2", *outputs]
    result = run("passgym", "bench", "strategies", *PROGRAMS, *options, cwd=folder)
    assert result.returncode == 0, result.stderr
    (folder / "stdout").write_text(result.stdout)
    (folder / "stderr").write_text(result.stderr)
    return folder


@pytest.fixture
def finished(benchmarked, tmp_path, monkeypatch):
    """Works in a copy of that folder."""
    shutil.copytree(benchmarked, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
