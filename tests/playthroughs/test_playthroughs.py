import pytest
from playthroughs import FOLDER, PROGRAMS, play


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_playthrough_is_as_it_was_recorded(name):
    recorded, played = (FOLDER / f"{name}.txt").read_text().splitlines(), play(name).splitlines()
    if recorded[0] != played[0]:
        pytest.skip(f"it was recorded with {recorded[0]}")
    assert played == recorded, "if this is meant, run tests/playthroughs/playthroughs.py"


def test_every_recording_is_played():
    assert {file.stem for file in FOLDER.glob("*.txt")} == set(PROGRAMS)
