import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from passgym.compat.wrappers._base import CompilerEnvWrapper


class IterateOverBenchmarks(CompilerEnvWrapper):
    """Each reset takes the next, and raises StopIteration after the last."""

    def __init__(
        self, env: Any, benchmarks: Iterable[Any], fork_shares_iterator: bool = False
    ) -> None:
        super().__init__(env)
        self.benchmarks = iter(benchmarks)
        self.fork_shares_iterator = fork_shares_iterator

    def reset(self, benchmark: Any = None, *args: Any, **kwargs: Any) -> Any:
        if benchmark is not None:
            raise TypeError(f"{type(self).__name__} picks the benchmark itself")
        return super().reset(next(self.benchmarks), *args, **kwargs)

    def fork(self) -> Any:
        twin = super().fork()
        if not self.fork_shares_iterator:
            self.benchmarks, twin.benchmarks = itertools.tee(self.benchmarks)
        return twin


class CycleOverBenchmarks(IterateOverBenchmarks):
    def __init__(
        self, env: Any, benchmarks: Iterable[Any], fork_shares_iterator: bool = False
    ) -> None:
        super().__init__(env, itertools.cycle(benchmarks), fork_shares_iterator)


class CycleOverBenchmarksIterator(IterateOverBenchmarks):
    def __init__(self, env: Any, make_benchmark_iterator: Callable[[], Iterable[Any]]) -> None:
        def rounds() -> Iterator[Any]:
            while (first := next(rest := iter(make_benchmark_iterator()), None)) is not None:
                yield first
                yield from rest

        super().__init__(env, rounds())


def _draw(pool: list[Any], rng: np.random.Generator) -> Any:
    return pool[rng.integers(len(pool))]


class RandomOrderBenchmarks(IterateOverBenchmarks):
    """`benchmarks` must come to an end."""

    def __init__(
        self, env: Any, benchmarks: Iterable[Any], rng: np.random.Generator | None = None
    ) -> None:
        pool, draws = list(benchmarks), np.random.default_rng(rng)
        super().__init__(env, iter(functools.partial(_draw, pool, draws), None), True)
