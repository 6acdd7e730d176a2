from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import total_ordering

OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge,
             ">": operator.gt}


@total_ordering
class LooseVersion:
    def __init__(self, vstring: object) -> None:
        self.vstring = str(vstring)
        parts = [part for part in re.split(r"(\d+|[a-z]+|\.)", self.vstring) if part not in ("", ".")]
        self.version = [int(part) if part.isdecimal() else part for part in parts]

    def key(self) -> list[object]:
        return [part if isinstance(part, str) else str(part).zfill(32) for part in self.version]

    def __eq__(self, other: object) -> bool:
        return self.key() == type(self)(other).key()

    def __lt__(self, other: object) -> bool:
        return self.key() < type(self)(other).key()

    def __hash__(self) -> int:
        return hash(tuple(self.key()))

    def __str__(self) -> str:
        return self.vstring


class Version(LooseVersion):
    """As in PEP 440, 1.0 is 1.0.0, and 1.0rc1 comes before both."""
    STAGES = {"dev": 0, "a": 1, "alpha": 1, "b": 2, "beta": 2, "c": 3, "rc": 3, "": 4, "post": 5}

    def __init__(self, version: object) -> None:
        super().__init__(version)
        found = re.fullmatch(r"v?(\d+(?:\.\d+)*)[._-]?([a-z]*)\.?(\d*)(?:\+.*)?", self.vstring.strip().lower())
        if not found or found[2] not in self.STAGES:
            raise ValueError(f"Invalid version: '{version}'")
        self.release = tuple(map(int, found[1].split(".")))
        self.major, self.minor, self.micro = (*self.release, 0, 0)[:3]
        self.stage = (self.STAGES[found[2]], int(found[3] or 0))

    def key(self) -> list[object]:
        return [self.release + (0,) * (8 - len(self.release)), self.stage]


StrictVersion = parse = Version


def version_cmp(pkg1: object, pkg2: object, ignore_epoch: bool = False) -> int:
    first, second = (LooseVersion(str(one).split(":", 1)[-1] if ignore_epoch else one) for one in (pkg1, pkg2))
    return (first > second) - (first < second)


def compare(ver1: object = "", oper: str = "==", ver2: object = "", cmp_func: Callable[..., int] | None = None,
            ignore_epoch: bool = False) -> bool:
    order = (cmp_func or version_cmp)(ver1, ver2, ignore_epoch=ignore_epoch)
    return oper in OPERATORS and bool(OPERATORS[oper](order, 0))


def warn_until(version: object, message: str, *_: object, **__: object) -> None:
    import logging
    logging.getLogger(__name__).warning(message.replace("{version}", str(version)))
