import pytest


@pytest.fixture(autouse=True)
def in_a_new_directory(tmp_path, monkeypatch):
    (tmp_path / "my work").mkdir()
    monkeypatch.chdir(tmp_path / "my work")
