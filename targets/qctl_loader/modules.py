"""Loads a tree's modules by Salt's rules: `__virtual__`, `__virtualname__`, `__func_alias__` and the like."""
from __future__ import annotations

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from qctl_importer import Finder, Source

from .target import opts

Function = Callable[..., Any]

ROOT = "/dev/null/tree"
KINDS = {"_modules": "module", "_states": "states", "_grains": "grains", "_utils": "utils"}

# What each of the tree's files finds among its globals.
dunders: dict[str, object] = {}
sources: dict[str, Source] = {}


class Declined(Exception):
    """A module's `__virtual__` says that it is not for this machine."""


class Module:
    """A module that did not load has no names, and `failure` says why."""

    def __init__(self, path: str) -> None:
        self.path, self.source = path, sources[f"{ROOT}/{path}"]
        self.names: list[str] = []
        self.functions: dict[str, Function] = {}
        self.failure: BaseException | None = None
        self.is_initialised = False

    def load(self) -> None:
        folder, name = self.path.removesuffix(".py").split("/")[:2]
        package = f"{ROOT}/{folder}/{name}" if self.path.endswith("/__init__.py") else None
        spec = self.source.spec(f"salt.loaded.ext.{KINDS[folder]}.{name}", package)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        self.source.exec_module(module)
        if inspect.isfunction(setup := vars(module).get("__init__")):
            setup(opts)
        self.names = [virtual_name(module, name), *getattr(module, "__virtual_aliases__", ())]
        aliases = getattr(module, "__func_alias__", {})
        for key in getattr(module, "__load__", dir(module)):
            member = getattr(module, key)
            is_own = inspect.isfunction(member) and (member.__module__ or "").startswith("salt.loaded.")
            if not key.startswith("_") and (is_own or isinstance(member, partial)) and has_dependencies(member):
                self.functions[aliases.get(key, key)] = member


def has_dependencies(function: Function) -> bool:
    return not getattr(function, "lacks_dependency", False)


def virtual_name(module: ModuleType, name: str) -> str:
    if not hasattr(module, "__virtual__"):
        return name
    answer = module.__virtual__()
    verdict, *reason = answer if isinstance(answer, tuple) else (answer,)
    if not verdict:
        raise Declined(f"its __virtual__ returned {verdict}" + (f": {reason[0]}" if reason else ""))
    return name if verdict == name else str(getattr(module, "__virtualname__", name if verdict is True else verdict))


loaded: dict[str, Module] = {}


def load(path: str) -> Module:
    if path not in loaded:
        # It has no names while it loads, so its `__virtual__` can call the built-in function that it replaces.
        module = loaded[path] = Module(path)
        try:
            module.load()
        except BaseException as error:
            module.failure, module.names = error, []
    return loaded[path]


def find(name: str, paths: list[str]) -> tuple[Module, Function] | None:
    family, _, member = name.partition(".")
    for module in map(load, paths):
        if family in module.names and member in module.functions:
            return module, module.functions[member]
    return None


def modules_in(folder: str) -> list[str]:
    paths = [path.removeprefix(f"{ROOT}/") for path in sources if path.startswith(f"{ROOT}/{folder}/")]
    return [path for path in paths if path.removesuffix("/__init__.py").count("/") == 1
            and not path.startswith(f"{folder}/_")]


def add_tree(files: dict[str, tuple[str, str]]) -> None:
    """As in Salt, `_utils` and a module's neighbours can be imported, after all that is installed."""
    sources.update({f"{ROOT}/{path}": Source(file, text, dunders) for path, (file, text) in files.items()})
    sys.meta_path.append(Finder(sources, [f"{ROOT}/{folder}" for folder in reversed(KINDS)]))


def namespaces() -> list[dict[str, Any]]:
    """The globals of each of the tree's files that has been run."""
    every = [vars(module) for module in list(sys.modules.values()) if isinstance(module, ModuleType)]
    return [names for names in every if getattr(names.get("__loader__"), "given", None) is dunders]


def set_dunders(values: dict[str, object]) -> None:
    dunders.update(values)
    for names in namespaces():
        names.update(values)


def forget() -> None:
    """A state may have installed what a module needs."""
    loaded.clear()
    importlib.invalidate_caches()
