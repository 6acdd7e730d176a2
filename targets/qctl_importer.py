"""Imports Python from memory: qctl's loader and its small `salt`, and then a tree's own modules."""
from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType


class Source:
    """One file. `file` is where the user wrote it, for tracebacks."""

    def __init__(self, file: str, text: str, given: dict[str, object] | None = None) -> None:
        self.file, self.text, self.given = file, text, given or {}

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self.given, __file__=self.file)
        exec(compile(self.text, self.file, "exec", dont_inherit=True), vars(module))

    def get_source(self, name: str) -> str:
        return self.text

    def spec(self, name: str, folder: str | None = None) -> ModuleSpec:
        spec = ModuleSpec(name, self, origin=self.file)  # type: ignore[arg-type]
        spec.submodule_search_locations = None if folder is None else [folder]
        return spec


class Finder:
    """Finds modules among sources, whose paths start with a folder that no disk has."""

    def __init__(self, sources: dict[str, Source], roots: list[str]) -> None:
        self.sources, self.roots = sources, roots

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        for folder in self.roots if path is None else path:
            stem = f"{folder}/{name.rpartition('.')[2]}"
            if package := self.sources.get(f"{stem}/__init__.py"):
                return package.spec(name, stem)
            if module := self.sources.get(f"{stem}.py"):
                return module.spec(name)
            if any(other.startswith(f"{stem}/") for other in self.sources):
                return Source(stem, "").spec(name, stem)
        return None


def start(texts: dict[str, str]) -> None:
    """This `salt` comes before any that is installed."""
    sources = {f"/dev/null/qctl/{path}": Source(f"<qctl>/{path}", text) for path, text in texts.items()}
    sys.meta_path.insert(0, Finder(sources, ["/dev/null/qctl"]))
    import_module("qctl_loader.requests").main()
