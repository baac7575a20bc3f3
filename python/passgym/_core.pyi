import enum
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION: str
DEFAULT_CACHE_MB: int
DEFAULT_DATASET: str
DEFAULT_MAX_GROWTH: float
DEFAULT_MEMORY_MB: int
DEFAULT_REPEATS: int
DEFAULT_TIMEOUT: float
ENVIRONMENTS: dict[str, tuple[str, bool]]
OBSERVATIONS: list[str]
STRATEGIES: list[str]
VOCABULARY: list[str]

class Point(enum.Enum):
    NOW = 0
    UNOPTIMIZED = 1
    BASELINE = 2

class Task(enum.Enum):
    PASSES = 0
    PLAN = 1
    INLINING = 2

class ActionEntry:
    def __init__(self, passes: Sequence[str], name: str, /) -> None: ...

class ServiceOptions:
    def __init__(
        self,
        plugins: Sequence[str],
        cache_mb: int,
        memory_mb: int,
        timeout: float,
        max_growth: float,
        /,
    ) -> None: ...

class Liberties:
    def __init__(self, specialize: bool, fast_math: str, tolerance: float | None, /) -> None: ...

class JobOptions:
    def __init__(
        self,
        program: bytes,
        flags: Sequence[str],
        objective: str,
        output: str | PathLike[str] | None,
        service: ServiceOptions,
        liberties: Liberties,
        /,
    ) -> None: ...

class Environment:
    def __init__(
        self,
        actions: Sequence[ActionEntry],
        service: ServiceOptions,
        objective: str,
        dataset: Sequence[str],
        flags: Sequence[str],
        observation: Sequence[str],
        horizon: int | None,
        start: str | None,
        reward: str,
        liberties: Liberties,
        task: Task,
        repeats: int,
        max_sites: int | None,
        every_function: bool,
        /,
    ) -> None: ...
    def reset(
        self,
        seed: int | None,
        program: bytes | None,
        flags: Sequence[str],
        plan: str | None = None,
        /,
    ) -> tuple[Any, dict[str, Any], list[str]]: ...
    def step(self, actions: Sequence[int], /) -> tuple[Any, float, bool, bool, dict[str, Any]]: ...
    def cost(self) -> float: ...
    def baseline_cost(self) -> float: ...
    def cost_at(self, point: Point, objective: str, /) -> float: ...
    def can_run(self) -> bool: ...
    def times(self, rounds: int, /) -> list[float]: ...
    def earlier_ir(self) -> str: ...
    def check(self) -> bool: ...
    def write(self, path: str | PathLike[str], extension: str, /) -> None: ...
    def observe(self, names: Sequence[str], /) -> Any: ...
    def action_masks(self) -> NDArray[np.bool_]: ...
    def actions(self) -> list[tuple[str, str]]: ...
    def action_names(self) -> list[str]: ...
    def rows(self) -> int: ...
    def horizon(self) -> int: ...
    def compiles(self) -> int: ...
    def plan(self) -> str: ...
    def episode_for(self, plan: str, /) -> tuple[str, list[int]]: ...
    def pipeline(self) -> str: ...
    def fork(self) -> Environment: ...
    def save(self) -> tuple[int, bytes, list[int], float | None, float, bool, str | None]: ...
    def restore(
        self,
        rng: int,
        unit: bytes,
        actions: Sequence[int],
        paid_cost: float | None,
        total_reward: float,
        failed: bool,
        plan: str | None = None,
        /,
    ) -> None: ...

class VectorEnvironment:
    def __init__(
        self,
        model: Environment,
        size: int,
        workers: int | None,
        autoreset: str,
        step_limit: int | None,
        /,
    ) -> None: ...
    def reset(
        self, orders: Sequence[tuple[int | None, bytes | None, Sequence[str], str | None] | None], /
    ) -> tuple[Any, ...]: ...
    def step(self, actions: NDArray[np.int64], /) -> tuple[Any, ...]: ...
    def send(self, actions: NDArray[np.int64], indices: NDArray[np.int64], /) -> None: ...
    def receive(self, count: int, /) -> tuple[tuple[Any, ...], NDArray[np.int64]]: ...
    def action_masks(self, indices: NDArray[np.int64], /) -> NDArray[np.bool_]: ...
    def environments(self) -> list[Environment]: ...
    def workers(self) -> int: ...

def describe_observation(
    names: Sequence[str], action_names: Sequence[str], task: Task = ..., rows: int = 1, /
) -> tuple[str, list[str]]: ...
def read_actions(set_or_file: str, /) -> list[ActionEntry]: ...
def tune(
    job: JobOptions,
    strategy: str,
    budget: int | None,
    time: float | None,
    seed: int,
    jobs: int,
    actions: Sequence[ActionEntry],
    own_strategy: Strategy | None,
    policy: bytes | None,
    trace: str | PathLike[str] | None,
    decision_log: str | PathLike[str] | None,
    /,
) -> str: ...

class LoadedProgram:
    def __init__(self, job: JobOptions, /) -> None: ...
    def apply(
        self, text: str, is_plan: bool, output: str | PathLike[str] | None, /
    ) -> tuple[str, dict[str, str] | None]: ...
    def observe(self, names: Sequence[str], text: str, is_plan: bool, /) -> Any: ...

class Attempt:
    def __init__(
        self,
        program: str,
        plan: str | None,
        compiles: int,
        seconds: float,
        error: str,
        left_out: str,
        /,
    ) -> None: ...

def cache_source(source: str, language: str, /) -> Path: ...
def attempt_of_policy(policy: bytes, job: JobOptions, program: str, /) -> Attempt: ...
def check_results_path(path: str | PathLike[str], /) -> None: ...
def score(
    name: str,
    attempts: Sequence[Attempt],
    job: JobOptions,
    seed: int,
    falls_back: bool,
    outputs: Sequence[str | PathLike[str]],
    /,
) -> tuple[str, str, str]: ...
def programs_to_run(names: Sequence[bytes], limit: int | None, /) -> list[str]: ...
def read_plan(path: str | PathLike[str], /) -> str: ...

DEFAULT_TRIES: int

def suggest(job: JobOptions, policy: bytes | None, tries: int, seed: int, /) -> str: ...

class Network:
    def __init__(
        self, layers: Sequence[tuple[Sequence[float], Sequence[float], int]], /
    ) -> None: ...
    def scores(self, observation: Sequence[float], /) -> list[float]: ...
    def export(self, rules: Environment, path: str | PathLike[str], method: str, /) -> None: ...

DEFAULT_SEEDS: int

class SearchEnded(BaseException): ...

class Evaluator:
    def action_names(self) -> list[str]: ...
    def baseline(self) -> list[int]: ...
    def baseline_cost(self) -> float: ...
    def best(self) -> list[int]: ...
    def best_cost(self) -> float: ...
    def best_plan(self) -> str: ...
    def space(self) -> str: ...
    def evaluate_plans(
        self, plans: Sequence[str], /
    ) -> list[tuple[float, dict[str, float], bytes]]: ...
    def evaluate_all(self, candidates: Sequence[Sequence[int]], /) -> list[float]: ...
    def program(self) -> str: ...
    def plan_of(self, candidate: Sequence[int], /) -> str: ...
    def observe(self, names: Sequence[str], plan: str | None, /) -> Any: ...
    def evaluations(self) -> int: ...
    def exhausted(self) -> bool: ...
    def fraction_done(self) -> float: ...

class Strategy:
    def __init__(self, search: Callable[[Evaluator, int], object], /) -> None: ...

def benchmark(
    job: JobOptions,
    budget: int | None,
    time: float | None,
    seed: int,
    actions: Sequence[ActionEntry],
    programs: Sequence[bytes],
    limit: int | None,
    strategies: Sequence[tuple[str, Strategy | None, str, bytes]],
    seeds: int,
    jobs: int,
    store: str | PathLike[str] | None,
    outputs: Sequence[str | PathLike[str]],
    trace: str | PathLike[str] | None,
    ray: tuple[str, str, str] | None,
    /,
) -> tuple[str, str, list[bytes]]: ...
def answer_task(kind: str, message: bytes, own_strategy: Strategy | None, /) -> bytes: ...
def llvm_version() -> str: ...
def list_programs(name: str, limit: int, /) -> list[str]: ...
def built_in_datasets() -> list[tuple[str, str]]: ...
def store_program(
    parts: Sequence[tuple[str, Sequence[str]]], objective: str, service: ServiceOptions, /
) -> bytes: ...
