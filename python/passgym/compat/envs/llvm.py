from passgym.compat.envs._env import LlvmEnv
from passgym.compat.envs._making import ClangInvocation, make_benchmark

__all__ = ["ClangInvocation", "LlvmEnv", "make_benchmark"]
