"""Benchmarks from your own files."""

import dataclasses
import os
import uuid
from collections.abc import Sequence

from passgym._arguments import StrPath
from passgym._errors import InputError
from passgym.compat.datasets import Benchmark

__all__ = ["ClangInvocation", "make_benchmark"]

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".ll", ".bc")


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
    """Compiles C, C++, IR or a manifest at once. Several are linked, and share their flags."""
    sources: list[str] = []
    flags = list(copt or [])
    for each in [inputs] if isinstance(inputs, str | os.PathLike | ClangInvocation) else inputs:
        if isinstance(each, ClangInvocation):
            sources += [arg for arg in map(str, each.args) if arg.endswith(_SOURCES)]
            flags += [arg for arg in map(str, each.args) if not arg.endswith(_SOURCES)]
            system_includes &= each.system_includes
        else:
            sources.append(os.fspath(each))
    if not sources:
        raise InputError("make_benchmark needs a file")
    flags += [] if system_includes else ["-nostdlibinc"]
    return Benchmark.from_sources(
        f"benchmark://user-v0/{uuid.uuid4().hex}", sources, flags, timeout
    )
