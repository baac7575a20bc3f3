import warnings
from collections.abc import Iterable


class PassgymError(Exception):
    """The base of everything that passgym raises."""

    env_id: int | None = None  # From `recv`: the environment whose step raised it.


class InputError(PassgymError, ValueError):
    """A bad file, flag, name or call. The message names it and the cause."""


class ToolchainError(PassgymError):
    """A part of the installation is missing or mismatched. `passgym doctor` says more."""


class CompilerError(PassgymError):
    """LLVM failed outside a step, where there is no episode to end. Includes a reproducer."""


class InputWarning(UserWarning):
    """passgym assumed or changed something about a program, such as lifting `optnone`."""


def warn_about(program: str, notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(f"{program}: {note}", InputWarning, stacklevel=3)
