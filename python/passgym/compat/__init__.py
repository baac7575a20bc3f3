"""CompilerGym's interface, for scripts that were written for it. See docs/compilergym.md."""

from passgym import __version__
from passgym.compat import datasets, envs, errors, spaces, wrappers
from passgym.compat._state import (
    CompilerEnvState,
    CompilerEnvStateReader,
    CompilerEnvStateWriter,
    ValidationResult,
)
from passgym.compat.envs import COMPILER_GYM_ENVS, CompilerEnv, LlvmEnv, make

__all__ = [
    "COMPILER_GYM_ENVS",
    "CompilerEnv",
    "CompilerEnvState",
    "CompilerEnvStateReader",
    "CompilerEnvStateWriter",
    "LlvmEnv",
    "ValidationResult",
    "__version__",
    "datasets",
    "envs",
    "errors",
    "make",
    "spaces",
    "wrappers",
]
