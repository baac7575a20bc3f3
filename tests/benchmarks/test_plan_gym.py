"""The measurements of Plan-v0 and Inline-v0, on a few small programs."""

import re
import sys
from pathlib import Path

import pytest
from helpers import DATA, ROOT, output

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

PROGRAM = DATA / "escaping-local.c"


@pytest.mark.parametrize(
    ("measure", "line"),
    [
        (["speed"], r"Plan-v0 at a function: [\d.]+ ms"),
        (["batches", "--seconds=0.1"], r"8 at a time: [1-9]"),
        (["greedy"], r"all +1 +[1-9]"),
        (["tune"], r"[1-9][\d.]+% saved"),
        (["default-inlining"], r"1 files, [1-9] calls: 1 have the same"),
        (["greedy-inlining"], r"all +1 +\d"),
    ],
)
def test_each_measure_reports(measure, line):
    Path("code").mkdir()
    Path("code/a.c").write_text(PROGRAM.read_text())
    script = ROOT / "benchmarks/plan_gym.py"
    assert re.search(line, output(sys.executable, script, measure[0], "code", *measure[1:]))


def test_a_trained_model_is_plotted_beside_the_others():
    data = [f"--train={DATA / 'clamp.c'}", f"--validation={PROGRAM}"]
    output(sys.executable, ROOT / "examples/rl/plan_ppo.py", "--minutes=0", "--rounds=1", *data)
    text = output(sys.executable, ROOT / "benchmarks/plan_learning.py", *data, f"--test={PROGRAM}")
    assert re.search(r"fixed: \S[\s\S]*random: -?\d", text)
    assert "best fixed choices" in Path("ppo.svg").read_text()
