from __future__ import annotations

import os
import shutil
from collections.abc import Iterable

SYSTEM_PATH = "/sbin:/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin"

islink, readlink, os_walk = os.path.islink, os.readlink, os.walk


def which(exe: str | None = None) -> str | None:
    return shutil.which(exe, path=f"{os.environ.get('PATH', '')}:{SYSTEM_PATH}".lstrip(":")) if exe else None


def which_bin(exes: Iterable[str]) -> str | None:
    return next(filter(None, map(which, exes)), None)


def join(*parts: str, **_: object) -> str:
    """A later part that is absolute does not drop the ones before it."""
    return os.path.normpath(os.path.join(*parts[:1], *(part.lstrip("/") for part in parts[1:]))) if parts else ""


def check_or_die(command: str) -> None:
    from salt import exceptions
    if not which(command):
        raise exceptions.CommandNotFoundError(f"'{command}' is not in the path")
