"""`make`, and the `llvm-*` ids."""

from typing import Any

from passgym._errors import InputError
from passgym.compat.envs import llvm
from passgym.compat.envs._env import CompilerEnv, LlvmEnv
from passgym.compat.errors import NotPortedError

__all__ = ["COMPILER_GYM_ENVS", "CompilerEnv", "LlvmEnv", "llvm", "make"]

_SEEN = {"": None, "-autophase": "Autophase", "-ir": "Ir"}
_PAID = {"-ic": "IrInstructionCountOz", "-codesize": "ObjectTextSizeOz"}
_IDS: dict[str, tuple[str | None, str | None]] = {"llvm-v0": (None, None)} | {
    f"llvm{seen}{paid}-v0": (_SEEN[seen], _PAID[paid]) for seen in _SEEN for paid in _PAID
}
COMPILER_GYM_ENVS = list(_IDS)


def make(id: str, **options: Any) -> LlvmEnv:
    """`options` are those of `LlvmEnv`."""
    if id.startswith(("gcc-", "mlir-", "loop_tool-")):
        raise NotPortedError(f"passgym has only LLVM's environments, such as llvm-v0, and no {id}")
    if id not in _IDS:
        raise InputError(f"unknown environment {id!r}; use {', '.join(_IDS)}")
    seen, paid = _IDS[id]
    return LlvmEnv(**{"observation_space": seen, "reward_space": paid, **options})
