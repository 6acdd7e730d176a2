"""Values as they cross to qctl and back: JSON with tags, as in src/protocol/wire-value.ts."""
from __future__ import annotations

import binascii
from collections.abc import Iterator, Mapping, MappingView, Set
from typing import Any

MAX_DEPTH = 100
LARGEST_EXACT_INT = 2 ** 53 - 1


def encode_key(key: object) -> object:
    is_flat = not isinstance(key, (tuple, Set)) or (isinstance(key, tuple) and not any(
        isinstance(item, (tuple, Set)) for item in key))
    return encode(key if is_flat else str(key))


def encode(value: object, depth: int = 0) -> object:
    """A set or an iterator becomes a list, and any other object its text."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) <= LARGEST_EXACT_INT else ["int", str(int(value))]
    if isinstance(value, float):
        return ["float", repr(float(value)).replace("inf", "Infinity")]
    if isinstance(value, (bytes, bytearray)):
        return ["bytes", binascii.b2a_base64(value, newline=False).decode()]
    if depth == MAX_DEPTH:
        raise ValueError(f"a value holds itself, or is nested more than {MAX_DEPTH} deep")
    if isinstance(value, Mapping):
        # To hand a secret on as it is does not count as reading it.
        pairs = dict.items(value) if hasattr(value, "secret_keys") and isinstance(value, dict) else value.items()
        return ["dict", [part for key, item in pairs for part in (encode_key(key), encode(item, depth + 1))]]
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=lambda item: (0, item) if isinstance(item, (int, float)) else (1, str(item)))
    if isinstance(value, (list, tuple, range, Iterator, MappingView)):
        items = [encode(item, depth + 1) for item in value]  # type: ignore[union-attr]
        return ["tuple" if isinstance(value, tuple) else "list", items]
    return str(value)


def decode(wire: Any) -> Any:
    if not isinstance(wire, list):
        return wire
    tag, body = wire[:2]
    if tag == "int":
        return int(body)
    if tag == "float":
        return float(body)
    if tag == "bytes":
        return binascii.a2b_base64(body)
    items = [decode(item) for item in body]
    return dict(zip(items[::2], items[1::2])) if tag == "dict" else tuple(items) if tag == "tuple" else items


def refill(old: object, new: Any) -> None:
    """Makes a change that the other side has made to its copy of an argument."""
    if isinstance(old, dict):
        old.clear()
        old.update(new)
    elif isinstance(old, list):
        old[:] = new
