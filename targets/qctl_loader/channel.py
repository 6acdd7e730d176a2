"""The way to qctl: one line of JSON each, in turns. Until it answers a question, qctl may make requests of its own.

src/protocol/from-python/ checks all that is sent from here.
"""
from __future__ import annotations

import json
import os
import select
import signal
import threading
from collections.abc import Callable
from typing import Any

from salt.exceptions import CommandExecutionError

from .output import Output
from .values import decode

Message = dict[str, Any]

MAX_BYTES = 32 * 1024 * 1024
MAX_VALUES = 2_000_000


class Channel:
    serve: Callable[[Message], Message]

    def __init__(self) -> None:
        self.reader, self.writer = open(os.dup(0), "rb"), open(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.output = Output()
        self.secrets_read: list[object] = []
        self.turn, self.pid = threading.RLock(), os.getpid()
        threading.Thread(target=self.end_with_qctl, daemon=True).start()

    def end_with_qctl(self) -> None:
        """Even while a module hangs, and with the children that it waits for."""
        hang_up = select.poll()
        hang_up.register(self.reader, select.POLLRDHUP)
        hang_up.poll()
        os.killpg(0, signal.SIGKILL) if os.getpgrp() == self.pid else os._exit(0)

    def send(self, message: Message) -> None:
        text = json.dumps(message, separators=(",", ":"))
        if len(text) > MAX_BYTES or (len(text) > MAX_VALUES and count_values(message) > MAX_VALUES):
            raise ValueError(f"qctl takes no more than {MAX_BYTES} bytes or {MAX_VALUES} values from Python at once")
        read, self.secrets_read = self.secrets_read, []
        aside = json.dumps({"logs": self.output.take(), "secretsRead": read})
        self.writer.write(f'{aside[:-1]},"message":{text}}}\n'.encode())
        self.writer.flush()

    def answer_requests(self, outermost: bool = False) -> Message:
        """Until a message comes that is no request. A thread that waits for an answer serves them, and others wait."""
        while line := self.reader.readline():
            message: Message = decode(json.loads(line))
            if message["type"] in ("answer", "refusal"):
                return message
            if outermost:
                self.turn.release()
            reply = self.serve(message)
            if os.getpid() != self.pid:
                break
            if outermost:
                self.turn.acquire()
            self.reply(reply)
        os._exit(0)

    def serve_forever(self) -> None:
        """The turn is free only while a request is served, so a thread that a module leaves cannot ask out of turn."""
        self.turn.acquire()
        self.answer_requests(outermost=True)

    def reply(self, message: Message) -> None:
        try:
            self.send(message)
        except ValueError as error:
            self.send({"type": "raised", "failure": {"message": str(error), "places": []}})

    def ask(self, type: str, **question: object) -> Any:
        if os.getpid() != self.pid:
            raise CommandExecutionError("a forked process cannot call qctl; use a thread")
        with self.turn:
            self.send({"type": type, **question})
            message = self.answer_requests()
        if message["type"] == "refusal":
            raise CommandExecutionError(message["message"])
        return message["value"]


def count_values(wire: object) -> int:
    members = wire.values() if isinstance(wire, dict) else wire if isinstance(wire, list) else ()
    return 1 + sum(map(count_values, members))


channel = Channel()
