"""passgym beside other libraries, threads and processes."""

import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from helpers import DATA, FAULTY_PLUGIN, ROOT, children, is_alive, output, wait_until

import passgym

# Python warns about fork in a process with threads, which NumPy starts.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def finish(env):
    for action in range(20, 40):
        env.step(action)
    return env.observe("ir_hash")


@pytest.mark.parametrize("imports", ["torch, passgym", "passgym, torch"])
def test_works_before_and_after_torch(imports):
    code = f"""import {imports}
env = passgym.PassEnv()
env.reset(seed=0)
print(torch.from_numpy(env.step(0)[0]).dtype, 'libLLVM' in open('/proc/self/maps').read())"""
    assert output(sys.executable, "-c", code).split() == ["torch.float32", "False"]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_running_episode_goes_on_in_other_processes(method):
    env = passgym.PassEnv(objective="instcount")
    env.reset(seed=0)
    env.step(60)
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.map(finish, [env, env])
    assert results == [finish(env)] * 2


def test_async_vector_environments_equal_synchronous_ones():
    rollouts = []
    for mode in ("sync", "async"):
        envs = gym.make_vec("passgym/Size-v0", 2, mode, actions=["sroa", "gvn"], horizon=2)
        envs.reset(seed=0)
        rollouts.append([np.column_stack(envs.step([0, 1])[:4]) for _ in range(5)])
        envs.close()
    assert np.array_equal(*rollouts)


def test_forks_run_in_threads():
    env = passgym.PassEnv(cache_mb=0)
    env.reset(seed=0)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(finish, [env.fork() for _ in range(4)]))
    assert results == [finish(env)] * 4


def start_hanging(before="pass"):
    code = f"""import os, time, passgym
env = passgym.PassEnv(actions=["test-print,test-hang", "sroa"], plugins=[{str(FAULTY_PLUGIN)!r}])
env.reset(options={{"program": {str(DATA / "clamp.c")!r}}})
{before}
try:
    env.step(0)
except KeyboardInterrupt:
    print(env.step(1)[4]["changed"])"""
    pipe = subprocess.PIPE
    client = subprocess.Popen([sys.executable, "-c", code], stdout=pipe, stderr=pipe, stdin=pipe)
    assert client.stderr.readline() == b"chatter\n"
    return client


def test_ctrl_c_ends_a_step_and_the_episode_goes_on():
    with start_hanging() as client:
        client.send_signal(signal.SIGINT)
        assert client.stdout.read() == b"True\n"


def test_a_busy_service_ends_with_a_killed_client_whose_fork_holds_the_socket():
    with start_hanging("if os.fork() == 0: os.read(0, 1); os._exit(0)") as client:
        (service,) = (pid for pid, name in children(client.pid).items() if "passgym" in name)
        client.kill()
        assert wait_until(lambda: not is_alive(service))


PREAMBLE = f"""import os, pickle, signal, sys, threading, time, passgym
env = passgym.PassEnv(actions=["test-hang", "sroa"], plugins=[{str(FAULTY_PLUGIN)!r}], timeout=3)
env.reset(options={{"program": {str(DATA / "clamp.c")!r}}})
"""


@pytest.mark.parametrize(
    "script",
    [
        # A forked child uses an inherited environment while a thread of the parent is in a call.
        """threading.Thread(target=env.fork().step, args=[0]).start()
time.sleep(0.2)
if os.fork() == 0:
    print(env.step(1)[4]["changed"], flush=True)
    os._exit(0)
os.wait()""",
        # A signal handler saves a checkpoint.
        """signal.signal(signal.SIGALRM, lambda *_: print(len(pickle.dumps(env)) > 0))
signal.alarm(1)
env.step(0)""",
        # The interpreter exits under a daemon thread.
        """def play():
    while True:
        env.observe("ir")
threading.Thread(target=play, daemon=True).start()
time.sleep(0.2)
print(True)""",
        # Exit statuses cannot be had.
        """signal.signal(signal.SIGCHLD, signal.SIG_IGN)
try:
    env.reset(seed=0)
except passgym.ToolchainError as error:
    print("SIGCHLD" in str(error))""",
    ],
    ids=["fork", "handler", "daemon", "sigchld"],
)
def test_threads_and_signals_neither_hang_nor_abort(script):
    assert output(sys.executable, "-c", PREAMBLE + script) == "True\n"


def test_the_stubs_match_the_extension(tmp_path):
    # The stub needs no other package to be checked, and reading them all takes most of a minute.
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = skip\n")
    command = [sys.executable, "-m", "mypy.stubtest", "passgym._core", "--concise"]
    command += ["--mypy-config-file", tmp_path / "mypy.ini"]
    allowed = ["--allowlist", ROOT / "tests/python/stubtest_allowlist.txt"]
    assert output(*command, *allowed, cwd=ROOT / "build") == ""
