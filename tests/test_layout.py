"""The order of the folders, as docs/architecture.md gives it."""

import re

import pytest
from helpers import ROOT

# Lowest first. A folder may include itself and those before it.
FOLDERS = ["base", "report", "plan", "models", "service", "datasets", "env", "search", "training"]
FOLDERS += ["driver", "cli", "python"]
# Programs of their own, which may include any of those, and which nothing includes.
PROGRAMS = ["tools", "benchmarks"]


def sources(folder):
    return [file for file in (ROOT / folder).rglob("*") if file.suffix in (".cc", ".h")]


def included_by(folder, pattern):
    return {name for file in sources(folder) for name in re.findall(pattern, file.read_text())}


@pytest.mark.parametrize("folder", FOLDERS + PROGRAMS)
def test_a_folder_includes_only_those_below_it(folder):
    below = FOLDERS[: FOLDERS.index(folder)] if folder in FOLDERS else FOLDERS
    included = included_by(folder, r'#include "(\w+)/')
    assert folder in included
    assert included <= {*below, folder, "cmake"}


@pytest.mark.parametrize("folder", FOLDERS)
def test_llvm_and_libtorch_stay_in_their_folders(folder):
    libraries = included_by(folder, r"#include <(llvm|torch)/")
    assert libraries == {"service": {"llvm"}, "training": {"torch"}}.get(folder, set())


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_has_a_namespace_of_its_own(folder):
    opened = included_by(folder, r"(?m)^namespace (passgym[\w:]*) \{")
    assert f"passgym::{folder}" in opened
    assert "passgym" not in opened
