import enum
from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION: str
DEFAULT_CACHE_MB: int
DEFAULT_DATASET: str
DEFAULT_HORIZON: int
DEFAULT_MAX_GROWTH: float
DEFAULT_MEMORY_MB: int
DEFAULT_TIMEOUT: float
ENVIRONMENTS: dict[str, tuple[str, bool]]
OBSERVATIONS: list[str]
STRATEGIES: list[str]
VOCABULARY: list[str]

class Point(enum.Enum):
    NOW = 0
    UNOPTIMIZED = 1
    BASELINE = 2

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
        horizon: int,
        start: str,
        reward: str,
        liberties: Liberties,
        /,
    ) -> None: ...
    def reset(
        self, seed: int | None, program: bytes | None, flags: Sequence[str], /
    ) -> tuple[Any, str, list[str]]: ...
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
    def pipeline(self) -> str: ...
    def fork(self) -> Environment: ...
    def save(self) -> tuple[int, bytes, list[int], float | None, float, bool]: ...
    def restore(
        self,
        rng: int,
        unit: bytes,
        actions: Sequence[int],
        paid_cost: float | None,
        total_reward: float,
        failed: bool,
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
        self, orders: Sequence[tuple[int | None, bytes | None, Sequence[str]] | None], /
    ) -> tuple[Any, ...]: ...
    def step(self, actions: NDArray[np.int64], /) -> tuple[Any, ...]: ...
    def action_masks(self) -> NDArray[np.bool_]: ...
    def environments(self) -> list[Environment]: ...
    def workers(self) -> int: ...

def describe_observation(
    names: Sequence[str], action_names: Sequence[str], /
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
def apply(job: JobOptions, text: str, is_plan: bool, /) -> str: ...
def read_plan(path: str | PathLike[str], /) -> str: ...

DEFAULT_TRIES: int

def suggest(job: JobOptions, policy: bytes | None, tries: int, seed: int, /) -> str: ...

class Network:
    def __init__(
        self, layers: Sequence[tuple[Sequence[float], Sequence[float], int]], /
    ) -> None: ...
    def scores(self, observation: Sequence[float], /) -> list[float]: ...
    def export(self, rules: Environment, path: str | PathLike[str], method: str, /) -> None: ...

DEFAULT_LIMIT: int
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
    limit: int,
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
