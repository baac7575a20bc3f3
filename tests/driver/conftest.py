import shutil

import pytest
from helpers import DATA, ROOT


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """Each test works in a folder of its own, with a space in its path and three sources."""
    folder = tmp_path / "my project"
    folder.mkdir()
    for source in [ROOT / "examples/tokenizer.c", DATA / "inventory.c", DATA / "shapes.cpp"]:
        shutil.copy(source, folder)
    monkeypatch.chdir(folder)
    for name in ["PASSGYM_OPTIONS", "CC", "CXX", "CFLAGS", "MAKEFLAGS"]:
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def library(here, monkeypatch):
    shutil.copytree(ROOT / "examples/make-library", "library")
    monkeypatch.chdir("library")
