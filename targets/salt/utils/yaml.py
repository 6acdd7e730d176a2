"""qctl's own YAML does the work, so a target needs no PyYAML."""
from __future__ import annotations

from typing import IO, Any

from qctl_loader.channel import channel
from qctl_loader.values import encode
from salt.exceptions import CommandExecutionError


class YAMLError(Exception):
    pass


def safe_load(stream: str | bytes | IO[Any], Loader: object = None) -> Any:
    text = stream if isinstance(stream, (str, bytes)) else stream.read()
    try:
        return channel.ask("load-yaml", text=text.decode() if isinstance(text, bytes) else text)
    except CommandExecutionError as error:
        raise YAMLError(str(error)) from None


def safe_dump(data: object, stream: IO[str] | None = None, default_flow_style: bool | None = None,
              allow_unicode: bool = True, sort_keys: bool = True, indent: int | None = None, width: int | None = None,
              explicit_start: bool = False) -> str | None:
    flow = None if default_flow_style is None else bool(default_flow_style)
    text: str = "---\n" * explicit_start + channel.ask(
        "dump-yaml", value=encode(data), flow=flow, allowUnicode=bool(allow_unicode), sortKeys=bool(sort_keys),
        indent=indent and min(max(int(indent), 2), 9), width=width and int(min(max(width, -1), 1 << 30)))
    if stream is None:
        return text
    stream.write(text)
    return None


load, dump = safe_load, safe_dump
