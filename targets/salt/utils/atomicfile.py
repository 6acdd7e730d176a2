from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any


@contextmanager
def atomic_open(filename: str, mode: str = "w") -> Iterator[IO[Any]]:
    descriptor, draft = tempfile.mkstemp(dir=os.path.dirname(filename) or ".", prefix=".___atomic_write")
    try:
        with open(descriptor, mode) as file:
            yield file
        if os.path.isfile(filename):
            old = os.stat(filename)
            os.chown(draft, old.st_uid, old.st_gid)
            shutil.copymode(filename, draft)
        os.rename(draft, filename)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
