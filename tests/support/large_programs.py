import re
import shutil
from pathlib import Path

from helpers import DATA, ROOT

LINK = ["-flto", "-rdynamic"]


def lower_the_limits(monkeypatch):
    """So that a small program is searched in parts. Writes one, and returns its sources."""
    text = (ROOT / "search/search.toml").read_text()
    Path("parts.toml").write_text(re.sub(r"_instructions = \d+", "_instructions = 100", text))
    monkeypatch.setenv("PASSGYM_SEARCH", str(Path("parts.toml").absolute()))
    shutil.copytree(ROOT / "examples/make-library", ".", dirs_exist_ok=True)
    shutil.copy(DATA / "inventory.c", ".")
    return ["test.c", "checksum.c", "matches.c", "varint.c"]
