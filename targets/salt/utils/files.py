from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

fopen = open


@contextmanager
def flopen(name: str, mode: str = "r", **options: Any) -> Iterator[IO[Any]]:
    with open(name, mode, **options) as file:
        fcntl.flock(file, fcntl.LOCK_EX if set(mode) & set("wa+") else fcntl.LOCK_SH)
        yield file


@contextmanager
def fpopen(*args: Any, uid: int = -1, gid: int = -1, mode: int | None = None, **options: Any) -> Iterator[IO[Any]]:
    with open(*args, **options) as file:
        os.fchown(file.fileno(), uid, gid)
        if mode is not None:
            os.fchmod(file.fileno(), mode)
        yield file


@contextmanager
def set_umask(mask: int | None) -> Iterator[None]:
    before = None if mask is None else os.umask(mask)
    try:
        yield
    finally:
        if before is not None:
            os.umask(before)


def mkstemp(*args: Any, close_fd: bool = True, **options: Any) -> str | tuple[int, str]:
    descriptor, path = tempfile.mkstemp(*args, **options)
    if not close_fd:
        return descriptor, path
    os.close(descriptor)
    return str(path)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)


def safe_rm(tgt: str) -> None:
    with suppress(OSError):
        os.remove(tgt)


def rm_rf(path: str) -> None:
    shutil.rmtree(path) if os.path.isdir(path) and not os.path.islink(path) else os.remove(path)


def is_empty(filename: str) -> bool:
    return os.path.exists(filename) and os.path.getsize(filename) == 0


def is_binary(path: str) -> bool:
    from .stringutils import is_binary
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return is_binary(file.read(2048))


def normalize_mode(mode: object) -> str | None:
    return None if mode is None else str(mode).strip("\"'").lstrip("0o").zfill(4)
