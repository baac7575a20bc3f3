"""Whole runs of `passgym train`, and the policies that they write."""

import contextlib
import csv
import json
import math
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from helpers import BUILD, CLANG, DATA, ROOT, needs, output, report, run, size, wait_until
from pages import follow

pytestmark = [needs("Torch"), pytest.mark.usefixtures("in_a_new_directory")]

TRAIN = ["passgym", "train", "--quick"]
TINY = ["--programs=6", "--validation-programs=2"]
TINY_RANK = [*TINY, "--mined=2", "--budget=30", "--portfolio=3", "--epochs=2"]
TINY_PPO = [*TINY, "--algorithm=ppo", "--objective=instcount", "--horizon=5"]


def curve(network, column):
    with open("trained.training/curves.csv", newline="") as file:
        return [float(row[column]) for row in csv.DictReader(file) if row["network"] == network]


def savings_in(shown):
    return {line.split()[2]: float(line.split()[3][:-1]) for line in shown.splitlines()[1:4]}


def answers():
    if not Path("trained.training/store.db").exists():
        return {}
    with contextlib.closing(sqlite3.connect("trained.training/store.db", timeout=60)) as store:
        has_table = store.execute("SELECT 1 FROM sqlite_master WHERE name = 'answers'").fetchall()
        return dict(store.execute("SELECT key, answer FROM answers")) if has_table else {}


def kill_when(condition, *command):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_until(condition)
        process.kill()
    assert process.returncode < 0


def unseen(*strategies, budget):
    """Each one's cost over the baseline's on test kernels."""
    arguments = ["kernels-v0/test", "--seeds=1", f"--budget={budget}", "--jobs=2", "--json"]
    shown = output(
        "passgym", "bench", "strategies", *arguments, "--strategies", ",".join(strategies)
    )
    return {row["strategy"]: row["ratio"] for row in json.loads(shown)["standings"]}


def test_a_quick_ranking_learns_to_beat_clang_and_random_search_on_unseen_code():
    result = follow(ROOT / "docs/training.md", Path.cwd())
    assert "fitting the network for modules" in result.stderr
    assert "wrote trained.policy" in result.stdout
    for network in ("functions", "modules"):
        # The loss need not fall, since each epoch's examples follow the network's own tries.
        gains = curve(network, "training_gain")
        assert gains[-1] > gains[0]
    assert Path("trained.training/curves.html").read_text().count("<svg") == 2
    rivals = ["trained.training/fixed.policy", "trained.training/nearest.policy"]
    ratios = unseen("trained.policy", "random", *rivals, budget=4)
    assert ratios["trained.policy"] < min(0.97, ratios["random"])
    assert max(ratios[rival] for rival in rivals) < 1


def test_a_quick_predictor_learns_and_runs_in_clang():
    shown = output(*TRAIN, "--algorithm=predict")
    savings = savings_in(shown)
    assert savings["network"] > 5
    gains = curve("functions", "training_gain")
    assert gains[-1] > gains[0]
    flags = output("passgym", "flags", "--predict=trained.policy").split()
    output(*CLANG, *flags, "-c", DATA / "inventory.c")
    tried = report("suggest", DATA / "inventory.c", "--policy=trained.policy", "--tries=0")
    Path("plan.json").write_text(json.dumps(tried))
    assert report("apply", DATA / "inventory.c", "--plan=plan.json")["cost"] == size("inventory.o")


def test_a_killed_predictor_keeps_its_logs_and_ends_as_it_would_have():
    command = [*TRAIN, *TINY, "--algorithm=predict", "--searches=2", "--epochs=3"]
    kill_when(lambda: len(answers()) > 3, *command)
    kept = answers()
    output(*command)
    assert kept.items() < answers().items()
    resumed = Path("trained.policy").read_bytes()
    shutil.rmtree("trained.training")
    output(*command)
    assert Path("trained.policy").read_bytes() == resumed


def test_adapting_starts_from_the_policy_s_weights():
    shown = output(
        *TRAIN,
        *TINY,
        "--algorithm=predict",
        "--from",
        BUILD / "share/passgym/size-predictor.policy",
        "--epochs=1",
        "--searches=1",
        "--budget=2",
    )
    savings = savings_in(shown)
    assert savings["network"] == pytest.approx(savings["start"], abs=2)
    assert savings["network"] > 5
    assert (
        "takes a policy that predicts"
        in run(*TRAIN, *TINY, "--algorithm=predict", "--from=runtime").stderr
    )


def test_quick_ppo_learns_and_keeps_its_best_actor():
    options = ["--algorithm=ppo", "--objective=instcount", "--actions=passes"]
    shown = output(*TRAIN, *options, "--validation=dataset://kernels-v0/branchy/8")
    gains = curve("actor", "training_gain")
    assert gains[-1] > gains[0] + 0.2
    top = report(
        "suggest", "dataset://kernels-v0/branchy/8", "--policy=trained.policy", "--tries=0"
    )
    alone = report("apply", top["program"], "--objective=instcount", "--passes", top["passes"])
    best = max(curve("actor", "validation_gain"))
    assert alone["baseline"] / alone["cost"] == pytest.approx(math.exp(best), rel=1e-4)
    assert f"{100 * alone['saving']:.2f}%" in shown


def test_a_warm_start_gives_a_head_start():
    def first_gain(*options):
        output(*TRAIN, *TINY_PPO, "--actions=passes", "--steps=200", *options)
        return curve("actor", "training_gain")[0]

    assert first_gain("--warm-start=6") > first_gain() + 0.1


def test_a_killed_ranking_keeps_its_prices_and_ends_as_it_would_have():
    kill_when(lambda: len(answers()) > 10, *TRAIN, *TINY_RANK)
    assert not Path("trained.policy").exists()
    kept = answers()
    output(*TRAIN, *TINY_RANK)
    assert kept.items() < answers().items()
    resumed = Path("trained.policy").read_bytes()

    # A stored price is believed, and so was not worked out again.
    with contextlib.closing(sqlite3.connect("trained.training/store.db")) as store, store:
        store.execute(
            "UPDATE answers SET answer = '[0.0]' "
            "WHERE answer GLOB '[[]0.*' AND answer NOT LIKE '%,%'"
        )
    output(*TRAIN, *TINY_RANK)
    assert Path("trained.policy").read_bytes() != resumed

    # Damaged ones are worked out again, and mended.
    with contextlib.closing(sqlite3.connect("trained.training/store.db")) as store, store:
        store.execute("UPDATE answers SET answer = '[0.' WHERE answer = '[0.0]'")
    output(*TRAIN, *TINY_RANK)
    assert Path("trained.policy").read_bytes() == resumed
    assert kept.items() < answers().items()

    shutil.rmtree("trained.training")
    output(*TRAIN, *TINY_RANK)
    assert Path("trained.policy").read_bytes() == resumed


def test_killed_ppo_goes_on_from_its_checkpoint_with_any_number_of_jobs():
    command = [*TRAIN, *TINY_PPO, "--steps=3000"]
    kill_when(Path("trained.training/curves.csv").exists, *command)
    resumed = run(*command, "--jobs=1")
    assert "going on after step" in resumed.stderr
    losses = curve("actor", "loss")
    (checkpoint,) = Path("trained.training").glob("*.cbor")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    assert "damaged; delete it" in run(*command).stderr
    checkpoint.unlink()
    output(*command)
    assert curve("actor", "loss") == losses
    output(*command, "--seed=1")
    assert curve("actor", "loss") != losses


@pytest.mark.parametrize("objective", ["instcount", "cycles", "runtime"])
def test_every_objective_trains_on_a_users_own_folder(objective):
    Path("my code").mkdir()
    for name in ("gemm.c", "gemm.toml", "tokenizer.c"):
        shutil.copy(DATA.parents[1] / "examples" / name, "my code")
    Path("my code/broken.c").write_text("int f( {\n")
    result = run(*TRAIN, *TINY_RANK, "my code", f"--objective={objective}", "-o", "my own.policy")
    assert result.returncode == 0, result.stderr
    assert ("left out my code/broken.c" in result.stderr) == (objective != "runtime")
    suggested = report("suggest", "my code/gemm.toml", "--policy=my own.policy", "--tries=2")
    assert (suggested["objective"], suggested["checked"]) == (objective, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--algorithm=dqn"], "choose from predict, rank, ppo"),
        (["--device=cuda:99"], "no device"),
        (["--steps=5"], "--steps is for --algorithm ppo"),
        (["--portfolio=0"], "the portfolio must be"),
        (["nowhere"], "nowhere"),
        (["--max-instructions=1"], "limit on instructions"),
        (["-o", "missing/a.policy"], "missing"),
        (["-o", "my.c"], "a program's name"),
        (["--objective=runtime", DATA / "clamp.c"], "clamp.c"),
    ],
)
def test_wrong_usage_exits_2_and_leaves_nothing(arguments, message):
    result = run(*TRAIN, *TINY, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert list(Path().iterdir()) == []
