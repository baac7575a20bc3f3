"""Benchmarks from your own files."""

import dataclasses
import os
import uuid
from collections.abc import Sequence

from passgym._arguments import StrPath
from passgym._errors import InputError
from passgym.compat.datasets import Benchmark

__all__ = ["ClangInvocation", "make_benchmark"]

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".ll", ".bc", ".toml")


@dataclasses.dataclass
class ClangInvocation:
    args: Sequence[str]
    system_includes: bool = True
    timeout: float = 600


Input = StrPath | ClangInvocation


def make_benchmark(
    inputs: Input | Sequence[Input],
    copt: Sequence[str] | None = None,
    system_includes: bool = True,
    timeout: float = 600,
) -> Benchmark:
    """Compiles C, C++, IR or a manifest at once. Several inputs are linked into one module."""
    parts: list[tuple[str, list[str]]] = []
    for each in [inputs] if isinstance(inputs, str | os.PathLike | ClangInvocation) else inputs:
        if not isinstance(each, ClangInvocation):
            each = ClangInvocation([os.fspath(each), *(copt or [])], system_includes)
        args = list(map(str, each.args))
        flags = [arg for arg in args if not arg.lower().endswith(_SOURCES)]
        flags += [] if each.system_includes else ["-nostdlibinc"]
        parts += [(arg, flags) for arg in args if arg.lower().endswith(_SOURCES)]
    if not parts:
        raise InputError(f"make_benchmark needs a file that ends in {', '.join(_SOURCES)}")
    return Benchmark.from_sources(f"benchmark://user-v0/{uuid.uuid4().hex}", parts, timeout)
