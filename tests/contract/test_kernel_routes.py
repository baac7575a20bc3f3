"""The kernels of tests/data/contract, by every route that makes code faster."""

import shlex
import shutil
from pathlib import Path

import pytest
from helpers import CLANG, DATA, output, report
from launching import launch

import passgym

FOR_SPEED = ["k.toml", "--objective=runtime"]


def apply(passes):
    return report("apply", *FOR_SPEED, f"--passes={passes}", "-o", "k.o")


def replay(passes):
    command = apply(passes)["command"]
    Path("k.o").unlink()
    output("bash", "-o", "pipefail", "-c", command)


def gym(passes):
    env = passgym.PassEnv(objective="cycles", actions=passes.split(), reward="final")
    env.reset(options={"program": "k.toml"})
    env.multistep(range(len(env.action_names)))
    env.write("k.o")


def python_strategy(passes):
    def force(evaluator, rng):
        names = evaluator.action_names
        evaluator.evaluate([names.index(name) for name in passes.split() if name in names])

    passgym.tune("k.toml", objective="cycles", strategy=force, actions=passes.split(), output="k.o")


def through_launcher(options):
    result = launch(options, "-O3", "-c", "k.c", "-o", "k.o")
    assert result.returncode == 0, result.stderr


def launcher_passes(passes):
    through_launcher(shlex.join(["--objective=runtime", f"--passes={apply(passes)['passes']}"]))


def tune(passes):
    output("passgym", "tune", *FOR_SPEED, "--budget=12", "-o", "k.o")


def suggest(passes):
    output("passgym", "suggest", *FOR_SPEED, "-o", "k.o")


def project(passes):
    output("passgym", "project", "tune", ".", "--objective=runtime", "--budget=6")
    through_launcher("")


ROUTES = [apply, replay, gym, python_strategy, launcher_passes, tune, suggest, project]
pytestmark = pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.__name__)


def copy(folder):
    shutil.copytree(DATA / "contract" / folder, ".", dirs_exist_ok=True)


def printed(*inputs):
    output(*CLANG, "-w", "main.c", *inputs, "-lm", "-pthread", "-o", "program")
    return output("./program", timeout=60)


def test_a_buffer_that_a_thread_hands_over_is_read_again(route):
    copy("atomics")
    route("specialize baseline")
    assert printed("k.o") == "36\n"


def test_a_specialised_exponent_leaves_pow_as_it_is(route):
    copy("pow")
    route("specialize baseline")
    assert printed("k.o") == printed("-O3", "k.c")


def test_selects_stay_selects(route):
    copy("branch-free")
    route("-x86-cmov-converter-force-all baseline")
    assert "cmov" in output("llvm-objdump", "-d", "k.o")
