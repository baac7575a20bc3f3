"""The long checks, in small doses."""

import sys

from helpers import DATA, ROOT, output, run


def test_a_short_soak_finds_no_fault():
    dataset = ["--dataset", DATA / "inventory.c", "kernels-v0/hashing"]
    effort = ["--steps", "2000", "--envs", "4", "--pause", "0.1", "--growth", "inf"]
    assert "no fault" in output(sys.executable, ROOT / "benchmarks/soak.py", *dataset, *effort)


def test_random_pipelines_are_right_and_a_known_miscompile_is_found():
    command = [sys.executable, ROOT / "benchmarks/miscompiles.py", "--pipelines", "20"]
    assert "'right': 20" in output(*command, "--dataset", "kernels-v0/sorting")
    wrong = run(
        *command[:-1], "10", "--dataset", DATA / "faults/wrong-newgvn.toml", "--actions", "newgvn"
    )
    assert (wrong.returncode, "['newgvn'] WRONG" in wrong.stdout) == (1, True)
