"""Carries the core's tasks to a Ray cluster. The other end is search/cluster/cluster.cc."""

import contextlib
import json
import logging
import os
import socket
import sys
import threading
from typing import Any

from passgym import _core
from passgym._optional import require
from passgym._strategy import as_strategy

_RETRIES = 5
_LOOK_SECONDS = 2


def cluster_arguments(ray: bool | str) -> tuple[str, str, str] | None:
    """For `ray=`: True is the cluster that this process has joined, or else "auto"."""
    if ray is False:
        return None
    module = require("ray", "ray=")
    if ray is not True or not module.is_initialized():
        return "auto" if ray is True else ray, sys.executable, ""
    context = module.get_runtime_context()
    return context.gcs_address, sys.executable, json.dumps(context.runtime_env)


def pickled(strategy: object) -> bytes:
    return bytes(require("ray.cloudpickle", "ray=").dumps(strategy))


def work(kind: str, message: bytes, attachment: bytes) -> bytes:
    """Runs on a node."""
    strategy = require("ray.cloudpickle", "a node").loads(attachment) if attachment else ""
    return _core.answer_task(kind, message, as_strategy(strategy)[1])


def _most_cores(ray: Any) -> float:
    cores = (node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
    return float(max(cores, default=0))


def _run(ray: Any, remote: Any, alone: bool, task: tuple[Any, ...]) -> bytes:
    """To be alone, a task asks for the cores of the largest node, whichever that comes to be."""
    cores, answer = 0.0, None
    while answer is None or not ray.wait([answer], timeout=_LOOK_SECONDS)[0]:
        wanted = max(_most_cores(ray), 1) if alone else 1
        if wanted != cores:
            if answer is not None:
                ray.cancel(answer, force=True)
            cores = wanted
            answer = remote.options(num_cpus=cores, name=f"passgym {task[0]}").remote(*task)
    return bytes(ray.get(answer))


def _serve(ray: Any, remote: Any, link: socket.socket) -> None:
    with link, link.makefile("rb") as stream:
        try:
            kind, alone, *sizes = stream.readline().decode().split()
            task = kind, *(stream.read(int(size)) for size in sizes)
            reply = b"+" + _run(ray, remote, alone == "1", task)
        except Exception as error:
            reply = f"-a Ray task failed: {error}".encode(errors="replace")
        with contextlib.suppress(OSError):
            link.sendall(reply)


def bridge(address: str, runtime_env: str) -> None:
    """Greets the core on descriptor 3, and gets a socket there for each task.

    It is a process of its own. The core kills it to give up, and Ray then ends its tasks.
    """
    core = socket.socket(fileno=3)
    core.set_inheritable(False)
    try:
        # With these, Ray would start a cluster of its own, on the machine's outside address.
        named = os.environ.get("RAY_ADDRESS", address) if address == "auto" else address
        if not address or named == "local":
            raise RuntimeError("passgym only joins a cluster: start one, and give its address")
        ray = require("ray", "--ray")
        environment = json.loads(runtime_env or "null")
        ray.init(address, runtime_env=environment, logging_level=logging.ERROR)
        if _most_cores(ray) < 1:
            raise RuntimeError(f"the cluster at {address} has no node with a CPU yet")
        remote = ray.remote(max_retries=_RETRIES)(work)
        core.sendall(b"+%d" % ray.cluster_resources().get("CPU", 0))
    except Exception as error:
        core.sendall(f"-{error}".encode(errors="replace"))
        return
    core.shutdown(socket.SHUT_WR)
    while descriptors := socket.recv_fds(core, 1, 1)[1]:
        link = socket.socket(fileno=descriptors[0])
        threading.Thread(target=_serve, args=[ray, remote, link], daemon=True).start()
