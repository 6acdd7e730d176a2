"""`__salt__`, `__states__` and `__utils__`. Python calls Python directly, and asks qctl for all the rest."""
from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from . import modules
from .channel import channel
from .modules import Function
from .target import Known, known, opts
from .values import encode, refill


class Status(dict[str, Any]):
    """What the qvm functions return: it is true exactly when the call passed."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def passed(self) -> bool:
        return not self["retcode"]

    def failed(self) -> bool:
        return not self.passed()

    __bool__ = passed


def remote(kind: str, name: str) -> Function:
    def function(*args: Any, **keywords: Any) -> Any:
        given = {"args": [encode(arg) for arg in args], "keywords": encode(keywords)}
        value, changed = channel.ask("call", kind=kind, name=name, test=bool(opts.get("test")), **given)
        for index, new in changed.items():
            refill(args[index], new)
        if name.startswith(("grains.", "saltutil.")):
            known[-1]["grains"] = Known("grains")
        return Status(value) if name.startswith("qvm.") and isinstance(value, dict) and "retcode" in value else value
    function.__name__ = name.partition(".")[2]
    return function


class Family:
    """What `salt.cmd` is in `salt.cmd.run(...)`."""

    def __init__(self, functions: Mapping[str, Function], name: str) -> None:
        self._functions, self._name = functions, name

    def __getattr__(self, member: str) -> Function:
        try:
            return self._functions[f"{self._name}.{member}"]
        except KeyError as error:
            raise AttributeError(*error.args) from None


class Unavailable(KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class Catalogue(Mapping[str, Function]):
    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._places: dict[str, tuple[list[str], bool]] = {}

    def __getitem__(self, name: str) -> Function:
        if name not in self._places:
            self._places[name] = channel.ask("find", kind=self._kind, name=str(name))
        paths, is_elsewhere = self._places[name]
        if found := modules.find(name, paths):
            return found[1]
        if is_elsewhere:
            return remote(self._kind, name)
        raise unavailable(self._kind, name, paths)

    def __iter__(self) -> Iterator[str]:
        return iter(channel.ask("names", kind=self._kind))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __bool__(self) -> bool:
        return True

    def __getattr__(self, family: str) -> Family:
        if family.startswith("_"):
            raise AttributeError(family)
        return Family(self, family)


def unavailable(kind: str, name: str, paths: list[str]) -> Unavailable:
    failed = [module for module in map(modules.load, paths) if module.failure]
    why = "".join(f"; {module.source.file} did not load: {module.failure}" for module in failed)
    return Unavailable(f"the {kind} '{name}' is not available{why}")


class Utilities(Mapping[str, Function]):
    """The functions of the tree's `_utils`, and then those of `salt.utils`."""

    def __getitem__(self, name: str) -> Function:
        family, _, member = name.partition(".")
        paths = modules.modules_in("_utils")
        named = [path for path in paths if path.removesuffix(".py").split("/")[1] == family]
        if found := modules.find(name, named + paths):
            return found[1]
        try:
            return getattr(import_module(f"salt.utils.{family}"), member)  # type: ignore[no-any-return]
        except (ImportError, AttributeError):
            raise unavailable("utility", name, named) from None

    def __iter__(self) -> Iterator[str]:
        every = map(modules.load, modules.modules_in("_utils"))
        return (f"{name}.{member}" for module in every for name in module.names for member in module.functions)

    def __len__(self) -> int:
        return len(list(iter(self)))


functions, states, utilities = Catalogue("function"), Catalogue("state"), Utilities()
