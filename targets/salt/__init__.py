"""The small part of Salt's Python that a tree's modules import, written for qctl. docs/python.md lists it."""
from __future__ import annotations

from functools import partial
from importlib import import_module
from types import ModuleType


def submodule(package: str, name: str) -> ModuleType:
    """Salt has imported most of itself before a module runs, so modules use parts that they never import."""
    try:
        return import_module(f"{package}.{name}")
    except ModuleNotFoundError:
        raise AttributeError(f"qctl has no {package}.{name}: see docs/python.md") from None


__getattr__ = partial(submodule, __name__)
