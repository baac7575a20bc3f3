"""On a real file system with no room left, a command says so and spoils nothing."""

import shutil

import pytest
from helpers import DATA, on_a_disk

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

FILL = "cat /dev/zero > disk/filler 2> /dev/null"


@pytest.fixture(autouse=True)
def source(in_a_new_directory):
    shutil.copy(DATA / "clamp.c", ".")


def assert_says_so(result):
    assert "no space left" in result.stderr.lower() or "disk is full" in result.stderr, (
        result.stderr
    )


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("tune clamp.c --budget 2 -o", "out.o"),
        ("tune clamp.c --budget 2 --trace", "out.jsonl"),
        ("bench strategies clamp.c --strategies random --budget 2 --seeds 1 --trace", "out.jsonl"),
        ("bench strategies clamp.c --strategies random --budget 2 --seeds 1 -o", "out.html"),
        ("project tune clamp.c --budget 2 --report", "out.html"),
    ],
)
def test_an_output_stays_as_it_was(command, name):
    script = f"""echo old > disk/{name}; {FILL}
        passgym {command} disk/{name} > /dev/null; echo $? && cat disk/{name} && ls -A disk"""
    result = on_a_disk("disk", "size=64k", script)
    assert result.stdout.split() == ["1", "old", "filler", name]
    assert_says_so(result)


@pytest.mark.parametrize(
    ("write", "read"),
    [
        ("track record clamp.c --db disk/my.db --label", "track report --db disk/my.db"),
        (
            "bench strategies clamp.c --strategies random --budget 2 --seeds 1 -o out.html"
            " --store disk/my.db --seed",
            "bench strategies --store disk/my.db -o out.html",
        ),
    ],
)
def test_a_store_keeps_what_it_had(write, read):
    script = f"""passgym {write} 1 && passgym {read} > before && {FILL}
        ! passgym {write} 2 && passgym {read} | cmp - before &&
        rm disk/filler && passgym {write} 2"""
    result = on_a_disk("disk", "size=256k", script)
    assert result.returncode == 0, result.stderr
    assert_says_so(result)


def test_no_room_for_temporary_files_is_not_blamed_on_the_program():
    script = f"{FILL}; TMPDIR=$PWD/disk passgym track record clamp.c --label a"
    result = on_a_disk("disk", "size=64k", script)
    assert result.returncode == 1
    assert_says_so(result)
