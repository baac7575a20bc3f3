"""`passgym track record`, killed at random moments."""

import random
import subprocess
import time
from pathlib import Path

import pytest
from tracking import query, record, track


def source(number):
    return "".join(f"int f{i}(int a) {{ return a * {number + i}; }}\n" for i in range(40))


def listings():
    return [row["assembly"] for row in query("SELECT * FROM records ORDER BY file, function")]


@pytest.mark.parametrize("seed", range(2))
def test_a_kill_leaves_the_old_records_or_the_new(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record("a", source(7), name="other.c")
    versions = []
    for number in (100, 200):
        start = time.monotonic()
        record("a", source(number))
        duration = time.monotonic() - start
        versions.append(listings())
    rng = random.Random(seed)
    for _ in range(50):
        Path("code.c").write_text(source(100 if listings() == versions[1] else 200))
        command = ["passgym", "track", "record", "code.c", "--label", "a"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as job:
            time.sleep(rng.uniform(0, 1.2 * duration))
            job.kill()
        track("diff", "a", "a")
        assert listings() in versions
