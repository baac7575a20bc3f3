"""A reinforcement-learning gym and tuner for LLVM pass ordering.

Importing it registers `passgym/Size-v0`, `InstCount-v0`, `Runtime-v0` and `Cycles-v0` with
Gymnasium.
"""

import gymnasium

from passgym import _core
from passgym._apply import apply
from passgym._benchmark import BenchmarkResult, benchmark
from passgym._env import PassEnv
from passgym._errors import CompilerError, InputError, InputWarning, PassgymError, ToolchainError
from passgym._export import export_policy
from passgym._graph import VOCABULARY, to_networkx
from passgym._strategy import Evaluation, Evaluator, Plan, Strategy
from passgym._suggest import suggest
from passgym._tune import TuneResult, tune
from passgym._vector import PassVectorEnv

__all__ = [
    "OBSERVATIONS",
    "STRATEGIES",
    "VOCABULARY",
    "BenchmarkResult",
    "CompilerError",
    "Evaluation",
    "Evaluator",
    "InputError",
    "InputWarning",
    "PassEnv",
    "PassVectorEnv",
    "PassgymError",
    "Plan",
    "Strategy",
    "ToolchainError",
    "TuneResult",
    "apply",
    "benchmark",
    "export_policy",
    "suggest",
    "to_networkx",
    "tune",
]
__version__ = _core.VERSION

OBSERVATIONS = tuple(_core.OBSERVATIONS)
STRATEGIES = tuple(_core.STRATEGIES)

for _id, (_objective, _is_timed) in _core.ENVIRONMENTS.items():
    gymnasium.register(
        _id,
        entry_point="passgym:PassEnv",
        vector_entry_point="passgym:PassVectorEnv",
        kwargs={"objective": _objective},
        nondeterministic=_is_timed,
    )
