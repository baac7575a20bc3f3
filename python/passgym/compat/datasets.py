"""passgym's datasets and programs, with the members of CompilerGym's."""

import hashlib
import itertools
import math
import os
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from passgym import _core
from passgym._arguments import StrPath, as_limits
from passgym._env import PassEnv
from passgym._errors import InputError
from passgym.compat.errors import BenchmarkInitError, NotPortedError

__all__ = ["Benchmark", "BenchmarkInitError", "BenchmarkUri", "Dataset", "Datasets"]

_SCHEME = "dataset://"
_GENERATED = ("kernels-v0", "csmith-v0")
_THEIRS = [
    "anghabench",
    "blas",
    "cbench",
    "cBench",
    "chstone",
    "clgen",
    "github",
    "jotaibench",
    "linux",
    "llvm-stress",
    "mibench",
    "npb",
    "opencv",
    "poj104",
    "tensorflow",
]
_DRAWN_FROM = 100_000  # Of an endless dataset's programs.
_OBJECTIVES = ("instcount", "cycles")


_made: "weakref.WeakValueDictionary[str, Benchmark]" = weakref.WeakValueDictionary()


class BenchmarkUri(str):
    @classmethod
    def from_string(cls, uri: str) -> "BenchmarkUri":
        return cls(uri)

    @property
    def scheme(self) -> str:
        return self.partition("://")[0]

    @property
    def dataset(self) -> str:
        return self.partition("://")[2].partition("/")[0]

    @property
    def path(self) -> str:
        return self.partition("://")[2].removeprefix(self.dataset)


def _program_name(uri: str) -> str:
    """What passgym calls it. Raises for one of CompilerGym's own datasets."""
    scheme, _, rest = uri.rpartition("://")
    if scheme == "file" or (not scheme and os.path.exists(rest)):
        return rest
    known = {name.partition("/")[0] for name, _ in _core.built_in_datasets()}
    dataset = rest.partition("/")[0]
    if dataset in known:
        return _SCHEME + rest
    if dataset.rpartition("-")[0] not in _THEIRS:
        raise InputError(
            f"{uri}: no such file or dataset; passgym's are {', '.join(sorted(known))}"
        )
    raise NotPortedError(
        f"{dataset} is LLVM 10's bitcode, and its scores do not carry over. Use corpus-v0/test for"
        " real code, kernels-v0 or csmith-v0 for programs that run, or make_benchmark on its"
        " sources"
    )


class Benchmark:
    """A program by name, or one that `make_benchmark` has compiled and that needs no file."""

    def __init__(self, uri: str, stored: dict[str, bytes] | None = None) -> None:
        self._stored: dict[str, bytes] | None = stored or (
            _made[uri]._stored if uri in _made else None
        )
        stored = self._stored
        self._name = "" if stored else _program_name(uri)
        self.uri = BenchmarkUri(self._name if self._name.startswith(_SCHEME) else uri)
        if stored:
            _made.setdefault(uri, self)

    @classmethod
    def from_file(cls, uri: str, path: StrPath) -> "Benchmark":
        return cls.from_sources(uri, [(os.fspath(path), [])], _core.DEFAULT_TIMEOUT)

    @classmethod
    def from_file_contents(cls, uri: str, data: bytes) -> "Benchmark":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "module.bc" if data.startswith(b"BC") else "module.ll")
            path.write_bytes(data)
            return cls.from_file(uri, path)

    @classmethod
    def from_sources(
        cls, uri: str | None, parts: Sequence[tuple[str, list[str]]], timeout: float
    ) -> "Benchmark":
        limits = as_limits((), 0, _core.DEFAULT_MEMORY_MB, timeout, _core.DEFAULT_MAX_GROWTH)
        service = _core.ServiceOptions(*limits)
        stored = {each: _core.store_program(parts, each, service) for each in _OBJECTIVES}
        digest = hashlib.sha256(stored["instcount"]).hexdigest()
        return cls(uri or f"benchmark://user-v0/{Path(parts[0][0]).stem}-{digest:.12}", stored)

    def start(self, env: PassEnv, objective: str) -> None:
        if self._stored:
            env._engine.restore(0, self._stored[objective], [], None, 0, False)
        else:
            env.reset(options={"program": self._name})

    def __eq__(self, other: object) -> bool:
        return self.uri == (other.uri if isinstance(other, Benchmark) else other)

    def __hash__(self) -> int:
        return hash(self.uri)

    def __repr__(self) -> str:
        return self.uri


class Dataset:
    """A built-in dataset or a directory."""

    def __init__(self, name: str, description: str = "") -> None:
        self.name = _program_name(name)
        self.description = description
        self._is_endless = self.name.removeprefix(_SCHEME).startswith(_GENERATED)

    def _uris(self, limit: int = _DRAWN_FROM) -> list[str]:
        return _core.list_programs(self.name, limit)

    def benchmark_uris(self) -> Iterator[str]:
        if not self._is_endless:
            yield from self._uris()
            return
        seen: set[str] = set()
        for power in itertools.count(6):
            fresh = [uri for uri in self._uris(2**power) if uri not in seen]
            seen.update(fresh)
            yield from fresh

    def benchmarks(self) -> Iterator[Benchmark]:
        return map(Benchmark, self.benchmark_uris())

    __iter__ = benchmarks

    def benchmark(self, uri: str) -> Benchmark:
        return Benchmark(uri)

    __getitem__ = benchmark

    def random_benchmark(self, random_state: np.random.Generator | None = None) -> Benchmark:
        self._pool = vars(self).get("_pool") or self._uris()
        return Benchmark(self._pool[np.random.default_rng(random_state).integers(len(self._pool))])

    @property
    def size(self) -> float:
        return math.inf if self._is_endless else len(self._uris())

    def __len__(self) -> int:
        return 0 if self._is_endless else len(self._uris())

    def __bool__(self) -> bool:
        return True

    def install(self) -> None:
        self._uris(1)

    def uninstall(self) -> None:
        """Does nothing: a corpus stays in passgym's cache until its folder is deleted."""

    def __repr__(self) -> str:
        return self.name


class Datasets:
    """`env.datasets`. Walking it gives the generated kernels, the real code and Csmith."""

    def __iter__(self) -> Iterator[Dataset]:
        return (
            Dataset(name, about) for name, about in _core.built_in_datasets() if "/" not in name
        )

    datasets = __iter__

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __getitem__(self, name: Any) -> Dataset:
        return name if isinstance(name, Dataset) else Dataset(os.fspath(name))

    dataset = __getitem__

    def __contains__(self, name: str) -> bool:
        return name.rpartition("://")[2] in dict(_core.built_in_datasets())

    def benchmark(self, uri: str) -> Benchmark:
        return Benchmark(uri)

    def random_benchmark(self, random_state: np.random.Generator | None = None) -> Benchmark:
        """A generated kernel, which needs no download."""
        return self["kernels-v0/train"].random_benchmark(random_state)

    def benchmark_uris(self) -> Iterator[str]:
        """The datasets take turns."""
        rounds = itertools.zip_longest(*(dataset.benchmark_uris() for dataset in self))
        return filter(None, itertools.chain.from_iterable(rounds))

    def benchmarks(self) -> Iterator[Benchmark]:
        return map(Benchmark, self.benchmark_uris())
