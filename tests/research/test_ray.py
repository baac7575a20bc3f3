"""On a real cluster of two nodes."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from helpers import (
    DATA,
    FAULTY_PLUGIN,
    ROOT,
    children,
    is_alive,
    needs,
    output,
    report,
    run,
    wait_until,
)
from large_programs import LINK, lower_the_limits
from local_ray import add_node, local_cluster
from tracking import query

import passgym

pytestmark = [
    pytest.mark.usefixtures("in_a_new_directory"),
    pytest.mark.filterwarnings(
        "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
    ),
]


@pytest.fixture(scope="module")
def cluster():
    """Files go by relative paths, and the nodes are in another directory."""
    with local_cluster([1, 2]) as running:
        yield running


def comparable(result):
    return [
        {
            **run,
            "seconds": 0,
            "curve": [(point[0], point[-1]) for point in map(values, run["curve"])],
        }
        for run in result.runs
    ]


def values(point):
    return list(point.values()) if isinstance(point, dict) else point


def write_programs():
    Path("limit.h").write_text("#define LIMIT 9\n")
    Path("my code.c").write_text(
        (DATA / "clamp.c").read_text() + '#include "limit.h"\nint n = LIMIT;'
    )
    Path("broken.c").write_text("int f( {")
    Path("data.txt").write_text("x")
    Path("main.c").write_text(
        '#include <stdio.h>\nint main() { return fgetc(fopen("data.txt", "r")); }'
    )
    Path("main.toml").write_text('sources = ["main.c"]\n[program]\n')
    shutil.copy(FAULTY_PLUGIN, "plugin.so")
    return ["my code.c", "broken.c", "main.toml", "dataset://kernels-v0/hashing/9"]


@pytest.mark.filterwarnings("ignore::passgym.InputWarning")
def test_a_benchmark_equals_the_local_one(cluster):
    here = os.getpid()

    def twice(evaluator, rng):
        evaluator.evaluate([*evaluator.baseline, rng.integers(20)] * 2)
        Path(marks, str(os.getpid() == here)).touch()

    marks = Path("marks").absolute()
    marks.mkdir()
    options = {"budget": 5, "seeds": 1, "plugins": "plugin.so"}
    arguments = write_programs(), ["genetic", "policy", twice]
    remote = passgym.benchmark(*arguments, **options, ray=cluster.address, trace="remote.jsonl")
    assert (marks / "False").exists()
    local = passgym.benchmark(*arguments, **options, trace="local.jsonl", jobs=2)
    assert comparable(remote) == comparable(local)
    assert sum(bool(run["error"]) for run in local.runs) == 3
    assert Path("remote.jsonl").read_text() == Path("local.jsonl").read_text()


@pytest.mark.parametrize("objective", ["size", "runtime"])
def test_tasks_outlive_their_node_and_timed_ones_have_it_to_themselves(cluster, objective):
    doomed = add_node(cluster, 2)
    log = Path("log").absolute()
    log.mkdir()

    def search(evaluator, rng):
        import ray

        node = ray.get_runtime_context().get_node_id() if ray.is_initialized() else "local"
        start = time.time()
        if node == doomed_id:
            Path(log, "doomed").touch()
            time.sleep(600)
        if node != "local":
            wanted = 2 if objective == "runtime" else 1
            assert ray.get_runtime_context().get_assigned_resources()["CPU"] == wanted
        while node != "local" and not Path(log, "doomed").exists() and time.time() < start + 60:
            time.sleep(0.05)
        evaluator.evaluate([*evaluator.baseline, rng.integers(20)])
        Path(log, f"{node} {start} {time.time()}").touch()

    def kill():
        wait_until((log / "doomed").exists)
        cluster.remove_node(doomed, allow_graceful=False)

    doomed_id = doomed.node_id
    killer = threading.Thread(target=kill)
    killer.start()
    options = {"objective": objective, "budget": 1, "seeds": 4}
    remote = passgym.benchmark(
        "dataset://kernels-v0/hashing/9", search, **options, ray=cluster.address
    )
    killer.join()
    assert [(run["error"], run["checked"]) for run in remote.runs] == [("", True)] * 4
    if objective == "size":
        local = passgym.benchmark("dataset://kernels-v0/hashing/9", search, **options)
        assert comparable(remote) == comparable(local)
    else:
        spans = sorted(path.name.split() for path in log.glob("* *"))
        assert all(a[0] != b[0] or float(a[2]) < float(b[1]) for a, b in itertools.pairwise(spans))
        assert len({span[0] for span in spans}) < len(spans)


def test_ctrl_c_ends_the_work_on_the_nodes(cluster):
    Path("json.py").write_text("raise SystemExit('not Python's own')")
    head = cluster.head_node.all_processes["raylet"][0].process.pid
    raylets = [
        head,
        *(node.all_processes["raylet"][0].process.pid for node in cluster.worker_nodes),
    ]

    def services():
        workers = [worker for raylet in raylets for worker in children(raylet)]
        return [
            pid for each in workers for pid, name in children(each).items() if "passgym" in name
        ]

    command = ["passgym", "bench", "strategies", DATA / "inventory.c", "--time", "600"]
    with subprocess.Popen([*command, "--ray", cluster.address], stderr=subprocess.PIPE) as job:
        busy = wait_until(services)
        job.send_signal(signal.SIGINT)
        assert b"interrupted" in job.stderr.read()
    wait_until(lambda: not any(map(is_alive, busy)) and not services())


def test_a_project_gets_the_same_configuration(cluster):
    for name, more in [("local", []), ("remote", ["--ray", cluster.address])]:
        shutil.copytree(ROOT / "examples/make-library", name)
        output("passgym", "project", "tune", "--budget", "4", *more, cwd=name)
    assert "[[tuned]]" in Path("local/passgym.toml").read_text()
    assert Path("local/passgym.toml").read_text() == Path("remote/passgym.toml").read_text()


@needs("Torch")
@pytest.mark.parametrize("own", ["--mined 2 --portfolio 2", "--algorithm predict"])
def test_training_gets_the_same_prices(cluster, own):
    effort = f"--programs 4 --validation-programs 1 --budget 3 --epochs 2 {own}"
    for name, more in [("local", []), ("remote", ["--ray", cluster.address])]:
        output("passgym", "train", "--quick", *effort.split(), "-o", f"{name}.policy", *more)
    local, remote = (stored_answers(f"{name}.training/store.db") for name in ["local", "remote"])
    assert len(local) > 20
    assert local == remote


def stored_answers(path):
    return sorted(json.dumps(row) for row in query("SELECT * FROM answers", store=path))


@pytest.mark.parametrize("task", ["InstCount", "Plan", "Inline"])
def test_rllib_trains(cluster, task):
    arguments = [
        "--address",
        cluster.address,
        "--runners",
        "1",
        "--iterations",
        "1",
        "--task",
        task,
    ]
    shown = output(sys.executable, ROOT / "examples/rl/rllib_ppo.py", *arguments)
    assert "iteration 0: mean return" in shown


@pytest.mark.parametrize(("address", "variable"), [("local", "unused"), ("auto", "local")])
def test_no_cluster_is_ever_started(address, variable):
    Path("ray.py").write_text("open('imported', 'w')")
    env = {"PYTHONPATH": os.getcwd() + ":" + os.environ["PYTHONPATH"], "RAY_ADDRESS": variable}
    command = ["passgym", "bench", "strategies", DATA / "clamp.c", "--ray", address]
    assert "only joins a cluster" in run(*command, env=os.environ | env).stderr
    assert not Path("imported").exists()


def test_the_command_line_says_what_is_missing():
    Path("ray.py").write_text("raise ModuleNotFoundError(name='ray')")
    command = ["passgym", "bench", "strategies", DATA / "clamp.c", "--ray", "auto"]
    without_ray = {**os.environ, "PYTHONPATH": os.getcwd() + ":" + os.environ["PYTHONPATH"]}
    assert "pip install ray" in run(*command, env=without_ray).stderr
    assert "PASSGYM_PYTHON" in run(*command, env={**os.environ, "PASSGYM_PYTHON": "none"}).stderr


def test_the_parts_of_a_large_link_give_the_local_result(cluster, monkeypatch):
    words = ["tune", *lower_the_limits(monkeypatch), "--budget=60"]
    local = report(*words, "--", *LINK)
    assert local["cost"] < local["baseline"]
    assert report(*words, "--ray", cluster.address, "--", *LINK)["plan"] == local["plan"]
