"""The native vector environment, with Gymnasium's SyncVectorEnv as the oracle."""

import gc
import json
import os
import signal
import subprocess
import sys
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from helpers import DATA, FAULTY_PLUGIN, ROOT, children, output, run, wait_until

import passgym

ID = "passgym/InstCount-v0"
PROGRAMS = [str(DATA / "clamp.c"), str(DATA / "inventory.c")]
FAULTY = {"dataset": PROGRAMS, "plugins": [str(FAULTY_PLUGIN)]}


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        for key in ours:
            assert_same(ours[key], theirs[key])
    elif isinstance(ours, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(ours, np.ndarray):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ours.dtype == object:
            assert_same(tuple(ours), tuple(theirs))
        else:
            assert np.array_equal(ours, theirs)
    else:
        assert ours == theirs


def both(count, mode=AutoresetMode.NEXT_STEP, workers=2, env_id=ID, **options):
    return (
        gym.make_vec(env_id, count, autoreset_mode=mode, num_workers=workers, **options),
        gym.make_vec(env_id, count, "sync", {"autoreset_mode": mode}, **options),
    )


def play_alike(native, sync, steps):
    """Returns how many episodes terminated, and how many were truncated."""
    assert (native.observation_space, native.action_space) == (
        sync.observation_space,
        sync.action_space,
    )
    ours, theirs = [native.reset(seed=3)], [sync.reset(seed=3)]
    rng, ends = np.random.default_rng(0), np.zeros(2, int)
    for _ in range(steps):
        actions = rng.integers(native.single_action_space.n, size=native.num_envs)
        ours += [native.step(actions), native.action_masks()]
        theirs += [step := sync.step(actions), np.stack(sync.call("action_masks"))]
        assert ours[-2][0] in native.observation_space
        ends += step[2].sum(), step[3].sum()
        if sync.autoreset_mode is AutoresetMode.DISABLED and (done := step[2] | step[3]).any():
            ours.append(native.reset(options={"reset_mask": done}))
            theirs.append(sync.reset(options={"reset_mask": done}))
    assert native.get_attr("pipeline") == sync.get_attr("pipeline")
    native.close()
    sync.close()
    # Only now, since arrays must outlast later steps and the environment itself.
    assert_same(tuple(ours), tuple(theirs))
    return ends


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("observation", "workers"), [("default", 3), ("ir", 1)])
def test_equals_sync_vector_env_through_failures_and_truncations(mode, observation, workers):
    actions = ["sroa", "gvn", "simplifycfg", "baseline", "adce", "test-break"]
    pair = both(3, mode, workers, actions=actions, observation=observation, horizon=3, **FAULTY)
    assert pair[0].metadata["autoreset_mode"] is mode
    terminated, truncated = play_alike(*pair, steps=12)
    assert (terminated > 0, truncated > 0) == (True, observation == "ir")


@pytest.mark.parametrize(
    "options",
    [
        {"env_id": "passgym/Size-v0", "start": "baseline", "reward": "final", "horizon": 2},
        {"env_id": "passgym/Cycles-v0", "observation": "autophase", "horizon": 2},
        {"observation": "bitcode", "max_episode_steps": 2, "disable_env_checker": True},
    ],
)
def test_equals_sync_vector_env_with_other_options(options):
    pair = both(2, AutoresetMode.SAME_STEP, dataset=PROGRAMS[0], **options)
    assert list(play_alike(*pair, steps=4)) == ([0, 4] if "observation" in options else [4, 0])


def test_is_the_default_for_every_id_with_a_worker_for_each_core():
    for env_id in (name for name in gym.registry if name.startswith("passgym/")):
        with closing(gym.make_vec(env_id, 300)) as envs:
            assert isinstance(envs, passgym.PassVectorEnv)
            assert envs.num_workers == min(len(os.sched_getaffinity(0)), 256)
    assert "autoreset_mode" not in passgym.PassVectorEnv.metadata


def test_seeds_may_be_a_list_and_none_goes_on_drawing():
    native, sync = both(2)
    for seed in ([7, 2**70], None, [None, 7]):
        assert_same(native.reset(seed=seed), sync.reset(seed=seed))
    assert native.get_attr("np_random_seed") == sync.get_attr("np_random_seed") == (7, 7)
    assert len(set(gym.make_vec(ID, 2).reset()[1]["program"])) == 2


def test_each_environment_may_have_its_own_program():
    envs = gym.make_vec(ID, 3, dataset=PROGRAMS[0], horizon=1)
    named = [DATA / "inventory.c", None, PROGRAMS[0]]
    _, infos = envs.reset(options={"program": named, "flags": "-g"})
    assert list(infos["program"]) == [PROGRAMS[1], PROGRAMS[0], PROGRAMS[0]]
    assert ["!dbg" in ir for ir in envs.call("observe", "ir")] == [True, False, True]
    envs.step([0, 0, 0])
    assert list(envs.step([0, 0, 0])[4]["program"]) == [PROGRAMS[0]] * 3
    with pytest.warns(passgym.InputWarning, match="overridden"):
        _, infos = envs.reset(options={"program": PROGRAMS[1], "flags": "-O2"})
    assert list(infos["program"]) == [PROGRAMS[1]] * 3


def test_wrappers_and_calls_work_and_a_fork_outlives_the_vector():
    native, sync = (
        gym.wrappers.vector.DictInfoToList(gym.wrappers.vector.NormalizeObservation(envs))
        for envs in both(2, dataset=PROGRAMS)
    )
    assert_same(native.reset(seed=0)[0], sync.reset(seed=0)[0])
    assert native.step([20, 30])[4] == sync.step([20, 30])[4]
    native.unwrapped.set_attr("note", ["a", "b"])
    assert native.unwrapped.get_attr("note") == ("a", "b")
    fork = native.unwrapped.call("fork")[1]
    native.close()
    assert_same(fork.step(40)[0], sync.unwrapped.envs[1].step(40)[0])


def test_arrays_are_handed_over_and_not_copied():
    envs = gym.make_vec(ID, 2, dataset=PROGRAMS[0])
    envs.reset()
    for array in (*envs.step(np.zeros(4, np.uint8)[::2])[:4], envs.action_masks()):
        assert (array.flags.owndata, array.flags.writeable) == (False, True)


def test_misuse_is_refused_before_any_environment_moves():
    for options in ({"num_envs": 0}, {"num_workers": 0}, {"autoreset_mode": "x"}, {"horizon": 0}):
        with pytest.raises(passgym.InputError):
            gym.make_vec(ID, **options)
    envs = gym.make_vec(ID, 2, dataset=PROGRAMS[0], horizon=2, autoreset_mode="Disabled")
    first = {"reset_mask": np.array([True, False])}
    with pytest.raises(passgym.InputError, match="call reset"):
        envs.step([0, 0])
    with pytest.raises(passgym.InputError, match="environment 1 has no episode"):
        envs.reset(options=first)
    envs.reset()
    envs.step([1, 1])
    before = envs.get_attr("pipeline")
    for actions in ([0], [[0, 0]], [0.0, 1.0], [0, -1], [0, 2**32]):
        with pytest.raises(passgym.InputError, match="action"):
            envs.step(actions)
    for seed, options in [
        ([1], None),
        (0, {"program": PROGRAMS[:1]}),
        (0, {"reset_mask": [1, 0]}),
        (0, {"flags": "-g"}),
    ]:
        with pytest.raises(passgym.InputError):
            envs.reset(seed=seed, options=options)
    assert envs.get_attr("pipeline") == before
    envs.step([2, 2])
    envs.reset(options=first)
    with pytest.raises(passgym.InputError, match="environment 1 has ended"):
        envs.step([0, 0])
    envs.close()
    for use in (envs.reset, envs.action_masks, lambda: envs.call("cost")):
        with pytest.raises(passgym.InputError, match="closed"):
            use()


def test_a_program_that_does_not_compile_is_named_and_the_others_start(tmp_path):
    (tmp_path / "bad.c").write_text("int f( {")
    envs = gym.make_vec(ID, 2, dataset=PROGRAMS[0])
    with pytest.raises(passgym.InputError, match=r"bad\.c"):
        envs.reset(options={"program": [tmp_path / "bad.c", None]})
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert not envs.step([0, 0])[2].any()


@pytest.mark.parametrize("env_id", [ID, "passgym/Plan-v0"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_steps_that_are_sent_give_each_environment_the_same_trajectory(env_id, mode):
    options = {"dataset": PROGRAMS, "horizon": 5, "autoreset_mode": mode, "num_workers": 2}
    together, apart = (gym.make_vec(env_id, 10, **options) for _ in range(2))
    actions = np.random.default_rng(0).integers(len(apart.action_names), size=(12, 10))
    together.reset(seed=1)
    expected = [(*together.step(row)[:4], together.action_masks()) for row in actions]
    apart.reset(seed=1)
    apart.send(actions[0])
    taken = np.zeros(10, int)
    while (unfinished := (taken < len(actions)).sum()) > 0:
        *results, infos = apart.recv(min(3, unfinished))
        ids = infos["env_id"]
        for row, i in enumerate(ids):
            for ours, theirs in zip(
                (*results, apart.action_masks(ids)), expected[taken[i]], strict=True
            ):
                assert np.array_equal(ours[row], theirs[i])
        taken[ids] += 1
        if (ids := ids[taken[ids] < len(actions)]).size > 0:
            apart.send(actions[taken[ids], ids], ids)


def test_a_step_that_hangs_holds_up_no_other_that_is_sent():
    before = set(children(os.getpid()))
    envs = gym.make_vec(ID, 3, num_workers=2, actions=["sroa", "test-hang"], timeout=600, **FAULTY)
    envs.reset(seed=0)
    envs.send([1], [0])
    for _ in range(20):
        envs.send([0, 0], [1, 2])
        assert sorted(envs.recv(2)[4]["env_id"]) == [1, 2]
    envs.close()
    assert wait_until(lambda: set(children(os.getpid())) <= before)


def test_misuse_of_send_and_recv_is_refused_and_loses_no_step():
    envs = gym.make_vec(ID, 3, dataset=PROGRAMS[0], actions=["sroa", "gvn"])
    envs.reset()
    envs.send([0], [1])
    for misuse, message in [
        (lambda: envs.send([0, 0], [0, 1]), "environment 1 has a step to be received"),
        (lambda: envs.step([0, 0, 0]), "environment 1 has a step to be received"),
        (lambda: envs.send([0, 0], [0, 0]), "named twice"),
        (lambda: envs.send([0, 0], [0, 3]), "3 is not in the range"),
        (lambda: envs.send([0, 2], [0, 2]), "action 2"),
        (lambda: envs.send([0], [0, 2]), "must be 2 integers"),
        (lambda: envs.send([0, 0, 0], [True] * 3), "env_ids"),
        (lambda: envs.action_masks([-1]), "-1 is not in the range"),
        (lambda: envs.recv(2), "cannot receive 2"),
        (lambda: envs.recv(0), "cannot receive 0"),
    ]:
        with pytest.raises(passgym.InputError, match=message):
            misuse()
    assert ["sroa" in pipeline for pipeline in envs.get_attr("pipeline")] == [False, True, False]
    assert list(envs.recv(1)[4]["env_id"]) == [1]
    envs.send([1, 1, 1])
    envs.reset(options={"reset_mask": np.array([True, True, False])})
    assert list(envs.recv(1)[4]["env_id"]) == [2]
    envs.step([0, 0, 0])


def test_an_error_in_a_sent_step_is_raised_alone(tmp_path):
    program = tmp_path / "f.c"
    program.write_text("int f(int x) { return x; }")
    envs = gym.make_vec(ID, 2, dataset=program, horizon=1)
    envs.reset()
    envs.step([0, 0])
    envs.reset(options={"reset_mask": np.array([False, True])})
    program.write_text("int f( {")
    envs.send([0, 0])
    with pytest.raises(passgym.InputError, match=r"f\.c") as raised:
        envs.recv(2)
    assert raised.value.env_id == 0
    _, _, terminated, _, infos = envs.recv(1)
    assert (list(infos["env_id"]), list(terminated)) == ([1], [True])


@pytest.mark.parametrize("is_closed", [True, False])
def test_leaves_no_process_thread_or_descriptor(is_closed):
    def held():
        lists = children(os.getpid()), os.listdir("/proc/self/task"), os.listdir("/proc/self/fd")
        return [set(items) for items in lists]

    def gained():
        return [now - then for now, then in zip(held(), before, strict=True)]

    gc.collect()
    before = held()
    envs = gym.make_vec(ID, 3, num_workers=2, actions=["sroa", "test-crash"], **FAULTY)
    envs.reset(seed=0)
    assert list(envs.step([0, 1, 0])[2]) == [False, True, False]
    assert all(gained())
    if is_closed:
        envs.close()
    else:
        del envs
    assert wait_until(lambda: not any(gained()))


PREAMBLE = f"""import os, sys, threading, time, gymnasium, passgym
sys.path.append({str(ROOT / "tests/support")!r})
from helpers import children
actions = ["sroa", "gvn", "test-print,test-hang"]
envs = gymnasium.make_vec({ID!r}, 3, num_workers=2, actions=actions, **{FAULTY!r})
envs.reset(seed=0)
"""


def test_goes_on_in_both_processes_after_a_fork():
    script = """envs.step([0, 0, 0])
child = os.fork()
if child: os.wait()
print(envs.step([1, 1, 1])[1], envs.call("observe", "ir_hash"))
envs.close()
assert not children(os.getpid())"""
    result = run(sys.executable, "-c", PREAMBLE + script)
    in_child, in_parent = result.stdout.splitlines()
    assert in_child == in_parent
    assert "Traceback" not in result.stderr


def test_a_step_lets_go_of_the_gil_and_survives_a_fork_and_an_exit_under_it():
    script = """threading.Thread(target=envs.step, args=[[2, 2, 2]], daemon=True).start()
input()
if os.fork() == 0:
    try:
        envs.step([0, 0, 0])
    except passgym.InputError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()"""
    with start_hanging(script) as client:
        assert "when the process forked" in client.communicate("\n", timeout=50)[0]
    assert client.returncode == 0


@pytest.mark.parametrize("actions", [[2, 2, 2], [0, 0, 2]])
def test_ctrl_c_ends_a_step_and_the_episodes_go_on(actions):
    script = f"""try:
    envs.step({actions})
except KeyboardInterrupt:
    print(envs.step([0, 0, 0])[4]["changed"][2])"""
    with start_hanging(script) as client:
        client.send_signal(signal.SIGINT)
        assert client.communicate(timeout=50)[0] == "True\n"


def test_a_sent_step_outlasts_ctrl_c_and_is_refused_after_a_fork():
    script = """envs.send([2, 0], [0, 1])
try:
    envs.recv(2)
except KeyboardInterrupt:
    print(envs.recv(1)[4]["env_id"], flush=True)
if os.fork() == 0:
    try:
        envs.recv(1)
    except passgym.InputError as error:
        envs.close()
        print(error, flush=True)
    os._exit(0)
os.wait()"""
    with start_hanging(script) as client:
        client.send_signal(signal.SIGINT)
        first, second = client.communicate(timeout=50)[0].splitlines()
    assert (first, client.returncode) == ("[1]", 0)
    assert "when the process forked" in second


def start_hanging(script):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    client = subprocess.Popen([sys.executable, "-c", PREAMBLE + script], text=True, **pipes)
    assert client.stderr.readline() == "chatter\n"
    return client


def test_bench_workers_reports_a_ratio(tmp_path):
    (tmp_path / "my file.c").write_text("int f(int x) { return x * FACTOR; }")
    command = ["passgym", "bench", "workers", tmp_path / "my file.c", "--envs=3", "--workers=2"]
    report = json.loads(output(*command, "--repeats=2", "--json", "--", "-DFACTOR=3"))
    one, several = report["one"], report["several"]
    assert (one["workers"], several["workers"], report["steps_per_repeat"]) == (1, 2, 135)
    seconds = sum(one["seconds_by_repeat"]), sum(several["seconds_by_repeat"])
    assert report["ratio"] == pytest.approx(seconds[0] / seconds[1])
    assert one["steps_per_second"] == pytest.approx(270 / seconds[0])
    assert 0 < several["busy_fraction"] <= 1
    assert "\nratio " in output(*command, "--repeats=1", "--", "-DFACTOR=3")
    for wrong in ("--repeats=0", "--objective=runtime", "--json"):  # FACTOR is missing.
        assert run(*command, wrong).returncode == 2
