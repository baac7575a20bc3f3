"""Adds the decision of docs/extending.md to a copy of the program `passgym`."""

import os
import re
import shlex
import sys

from helpers import BUILD, DATA, ROOT, output, run


def command_for(target, product):
    commands = output("ninja", "-C", BUILD, "-t", "commands", target).splitlines()
    return next(line for line in commands if f" -o {product} " in line)


def test_a_new_decision_is_one_row_and_its_test(tmp_path):
    page = (ROOT / "docs/extending.md").read_text()
    row, test = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ["cpp", "py"])
    assert (row + test).count("\n") < 40
    (tmp_path / "test_new.py").write_text(test)
    pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "test_new.py"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests/support")}
    assert "skip-dead-mi-elimination" in run(*pytest, cwd=tmp_path, env=environment).stdout

    table = ROOT / "plan/decision_table.cc"
    before, end, after = table.read_text().rpartition("  };\n}\n")
    (tmp_path / "table.cc").write_text(before + row + end + after)
    (tmp_path / "bin").mkdir()
    for part in ["lib", "share", "CMakeCache.txt", "bin/passgym-service"]:
        (tmp_path / part).symlink_to(BUILD / part)
    new = shlex.quote(str(tmp_path))
    built = "plan/CMakeFiles/passgym_plan.dir/decision_table.cc.o"
    compiling = command_for("passgym_plan", built).replace(built, f"{new}/table.o")
    output("sh", "-c", compiling.replace(str(table), f"{new}/table.cc"), cwd=BUILD)
    linking = re.sub(r"\S*--dependency-file=\S+", "", command_for("passgym", "bin/passgym"))
    linking = re.sub(r"-Xlinker\s+(?=-Xlinker|cli/)", "", linking)
    linking = linking.replace(" -o bin/passgym ", f" {new}/table.o -o {new}/bin/passgym ")
    output("sh", "-c", linking, cwd=BUILD)

    environment["PATH"] = f"{tmp_path / 'bin'}:{environment['PATH']}"
    assert "1 passed" in output(*pytest, cwd=tmp_path, env=environment)
    search = [tmp_path / "bin/passgym", "tune", DATA / "inventory.c", "--policy=none"]
    output(*search, "--budget=100", "--decision-log", tmp_path / "moves.jsonl")
    assert "skip-dead-mi-elimination" in (tmp_path / "moves.jsonl").read_text()
