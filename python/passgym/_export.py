"""Turns a PyTorch perceptron into a policy file. PyTorch is imported only when this is used."""

import copy
from typing import Any

import gymnasium
import numpy as np

from passgym import _core
from passgym._arguments import StrPath
from passgym._env import PassEnv
from passgym._errors import InputError
from passgym._optional import require
from passgym._vector import PassVectorEnv

_PROBES = 16
_LARGE_COUNT = 10_000
_NO_ACTIVATION, _RELU, _TANH = range(3)


def _rules_of(env: gymnasium.Env[Any, Any] | gymnasium.vector.VectorEnv[Any, Any, Any]) -> PassEnv:
    inner = env.unwrapped
    if isinstance(inner, PassVectorEnv):
        return inner._members[0]
    if isinstance(inner, PassEnv):
        return inner
    raise InputError("the environment must be one of passgym's")


def _layers(torch: Any, called: list[Any]) -> list[tuple[list[float], list[float], int]]:
    activations = {torch.nn.ReLU: _RELU, torch.nn.Tanh: _TANH}
    layers: list[tuple[list[float], list[float], int]] = []
    for module in called:
        if isinstance(module, torch.nn.Linear):
            biases = torch.zeros(module.out_features) if module.bias is None else module.bias
            layers.append((module.weight.flatten().tolist(), biases.tolist(), _NO_ACTIVATION))
        elif type(module) in activations and layers and layers[-1][2] == _NO_ACTIVATION:
            layers[-1] = (*layers[-1][:2], activations[type(module)])
        elif not isinstance(module, torch.nn.Dropout | torch.nn.Identity | torch.nn.Flatten):
            raise InputError(
                f"{type(module).__name__} cannot be exported there: a policy has Linear layers, "
                "each with at most one ReLU or Tanh after it"
            )
    return layers


def export_policy(
    model: Any,
    env: gymnasium.Env[Any, Any] | gymnasium.vector.VectorEnv[Any, Any, Any],
    path: StrPath,
) -> None:
    """Writes a `torch.nn.Module` as a policy for `suggest`, under the rules of `env`.

    The model takes a batch of `env`'s observations, as no wrapper has changed them, and gives a
    score for each action. It must be a chain of Linear, ReLU and Tanh modules. Nothing is written
    unless passgym's own inference gives the same scores.
    """
    torch = require("torch", "export_policy")
    rules = _rules_of(env)
    if not rules.observation_space.shape:
        raise InputError("a policy needs an observation that is a vector of numbers")
    if not isinstance(model, torch.nn.Module):
        raise InputError("the model must be a torch.nn.Module")
    model = copy.deepcopy(model).cpu().float().eval()
    called: list[Any] = []
    for module in model.modules():
        if not list(module.children()):
            module.register_forward_hook(lambda leaf, *_: called.append(leaf))
    width = rules.observation_space.shape[0]
    probes = np.random.default_rng(0).random((_PROBES, width), np.float32)
    if rules.observation_space.dtype != np.float32:  # Counts.
        probes = np.floor(_LARGE_COUNT**probes)
    try:
        with torch.no_grad():
            wanted = model(torch.from_numpy(probes))
    except RuntimeError as error:
        raise InputError(f"the model does not take observations of {width} values") from error
    network = _core.Network(_layers(torch, called))
    scores = np.array([network.scores(probe.tolist()) for probe in probes])
    if getattr(wanted, "shape", None) != scores.shape or not np.allclose(
        scores, wanted.numpy(), rtol=0, atol=1e-4 * np.abs(scores).max()
    ):
        raise InputError(
            "the model does more than call its layers in turn, or gives more than the scores; "
            "export a torch.nn.Sequential of the actor's layers"
        )
    network.export(rules._engine, path, f"exported from PyTorch {torch.__version__}")
