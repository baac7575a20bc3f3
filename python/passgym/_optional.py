"""Packages that only some features need."""

import importlib
from typing import Any

_ON_PYPI = {"stable_baselines3": "stable-baselines3"}


def require(module: str, purpose: str) -> Any:
    """Imports it, or raises an error that says how to install it."""
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != package:
            raise
        name = _ON_PYPI.get(package, package)
        message = f"{purpose} needs the package {name}: pip install {name}"
        raise ModuleNotFoundError(message, name=package) from None
