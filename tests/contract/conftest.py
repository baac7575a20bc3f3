import pytest


@pytest.fixture(autouse=True)
def here(in_a_new_directory, monkeypatch):
    for name in ["PASSGYM_OPTIONS", "CC", "CXX", "CFLAGS", "MAKEFLAGS"]:
        monkeypatch.delenv(name, raising=False)
