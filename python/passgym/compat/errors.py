"""CompilerGym's names for passgym's errors."""

from passgym._errors import CompilerError, InputError, PassgymError

__all__ = ["BenchmarkInitError", "NotPortedError", "ServiceError", "SessionNotFound"]

BenchmarkInitError = SessionNotFound = InputError
ServiceError = CompilerError


class NotPortedError(PassgymError, LookupError, NotImplementedError):
    """A part of CompilerGym that cannot carry over. The message names the alternative."""
