"""Carries the core's tasks to a Ray cluster. The other end is cluster/cluster.cc."""

import contextlib
import json
import logging
import select
import socket
import sys
import threading
from typing import Any

from passgym import _core
from passgym._optional import require
from passgym._strategy import as_strategy

_TRIES = 5
_LOOK_SECONDS = 0.2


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


class _CalledOffError(Exception):
    pass


class _Dispatcher:
    def __init__(self, ray: Any) -> None:
        self._ray = ray
        self._work = ray.remote(work)
        self._taken: set[str] = set()  # Nodes that one task has to itself.
        self._freed = threading.Condition()

    def serve(self, link: socket.socket) -> None:
        with link, link.makefile("rb") as stream:
            try:
                kind, alone, *sizes = stream.readline().decode().split()
                task = kind, *(stream.read(int(size)) for size in sizes)
                reply = b"+" + (self._run_alone if alone == "1" else self._run)(link, task)
            except Exception as error:
                reply = f"-a Ray task failed: {error}".encode(errors="replace")
            with contextlib.suppress(OSError):
                link.sendall(reply)

    def _run(self, link: socket.socket, task: tuple[Any, ...], **options: Any) -> bytes:
        options = {"num_cpus": 1, "max_retries": _TRIES, "name": f"passgym {task[0]}", **options}
        answer = self._work.options(**options).remote(*task)
        hang_up = select.poll()
        hang_up.register(link, select.POLLHUP)
        while not self._ray.wait([answer], timeout=_LOOK_SECONDS)[0]:
            if hang_up.poll(0):
                self._ray.cancel(answer, force=True)
                raise _CalledOffError
        return bytes(self._ray.get(answer))

    def _run_alone(self, link: socket.socket, task: tuple[Any, ...]) -> bytes:
        """Takes all the cores of a node. Nodes differ in size, so it picks one itself."""
        lost: set[str] = set()
        while True:
            node, cores = self._take_node(lost)
            there = self._ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, False)
            try:
                return self._run(
                    link, task, num_cpus=cores, max_retries=0, scheduling_strategy=there
                )
            except self._ray.exceptions.RayError as error:
                lost.add(node)
                if isinstance(error, self._ray.exceptions.RayTaskError) or len(lost) > _TRIES:
                    raise
            finally:
                with self._freed:
                    self._taken.remove(node)
                    self._freed.notify_all()

    def _take_node(self, lost: set[str]) -> tuple[str, float]:
        with self._freed:
            while True:
                cores = {
                    node["NodeID"]: node["Resources"]["CPU"]
                    for node in self._ray.nodes()
                    if node["Alive"] and node["Resources"].get("CPU") and node["NodeID"] not in lost
                }
                if lost and not cores:
                    raise RuntimeError("it was lost on every node")
                if free := [node for node in cores if node not in self._taken]:
                    self._taken.add(free[0])
                    return free[0], cores[free[0]]
                self._freed.wait(5)


def bridge(address: str, runtime_env: str) -> None:
    """A process of its own. It greets the core on descriptor 3, and gets a socket for each task."""
    core = socket.socket(fileno=3)
    core.set_inheritable(False)
    try:
        ray = require("ray", "--ray")
        environment = json.loads(runtime_env or "null")
        ray.init(address, runtime_env=environment, logging_level=logging.ERROR)
        dispatcher = _Dispatcher(ray)
        core.sendall(b"+%d" % ray.cluster_resources().get("CPU", 0))
    except Exception as error:
        core.sendall(f"-{error}".encode(errors="replace"))
        return
    core.shutdown(socket.SHUT_WR)
    while descriptors := socket.recv_fds(core, 1, 1)[1]:
        link = socket.socket(fileno=descriptors[0])
        threading.Thread(target=dispatcher.serve, args=[link], daemon=True).start()
