"""Collects what a tree's code prints and logs, so that none of it reaches the channel."""
from __future__ import annotations

import logging
import os
import select
import sys
import threading
from contextlib import suppress
from functools import partialmethod

MAX_CHARACTERS = 256 * 1024
MAX_RECORDS = 1000
LEVELS = {"trace": 5, "debug": 10, "info": 20, "warning": 30, "error": 40, "critical": 50}


class Output(logging.Handler):
    """Takes the place of stdout and stderr, for child processes too."""

    def __init__(self) -> None:
        super().__init__()
        self.records: list[tuple[str, str]] = []
        self.printed, self.room = b"", MAX_CHARACTERS
        self.taking = threading.RLock()
        self.pipe, writer = os.pipe()
        os.set_blocking(self.pipe, False)
        os.dup2(writer, 1)
        os.dup2(writer, 2)
        threading.Thread(target=self.listen, daemon=True).start()
        logging.root.addHandler(self)
        for name, level in {"garbage": 1, "trace": 5, "profile": 15}.items():
            setattr(logging.Logger, name, partialmethod(logging.Logger.log, level))

    def listen(self) -> None:
        while select.select([self.pipe], [], []):
            self.drain()

    def drain(self) -> None:
        with self.taking, suppress(BlockingIOError):
            piece = os.read(self.pipe, 1 << 20)
            if len(self.printed) <= MAX_CHARACTERS:
                self.printed += piece

    def emit(self, record: logging.LogRecord) -> None:
        level = next((name for name in reversed(LEVELS) if LEVELS[name] <= record.levelno), "trace")
        try:
            self.keep(level, self.format(record))
        except Exception:
            self.keep(level, str(record.msg))

    def keep(self, level: str, text: str) -> None:
        """Too much is cut at a line's end: a part of a secret would not be recognised and masked."""
        with self.taking:
            if self.room < 0:
                return
            if len(text) > self.room or len(self.records) == MAX_RECORDS - 1:
                text, self.room = text[:self.room].rpartition("\n")[0] + "\n[qctl left out the rest]", 0
            self.room -= len(text)
            self.records.append((level, text))

    def take(self) -> list[dict[str, str]]:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        with self.taking:
            self.drain()
            if text := self.printed.decode(errors="replace").rstrip():
                self.keep("warning", text)
            taken, self.records, self.printed, self.room = self.records, [], b"", MAX_CHARACTERS
        return [{"level": level, "message": message} for level, message in taken]
