from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .stringutils import to_bytes, to_str

_MISSING = object()


def traverse_dict(data: Any, key: str, default: Any = None, delimiter: str = ":") -> Any:
    for part in key.split(delimiter):
        if not isinstance(data, Mapping) or part not in data:
            return default
        data = data[part]
    return data


def _step(data: Any, part: Any) -> Any:
    """In a list, a part names a key of one of its dicts, or else an index."""
    number = int(part) if str(part).removeprefix("-").isdecimal() else _MISSING
    holders = [item for item in data if isinstance(item, dict)] if isinstance(data, list) else [data]
    for holder in holders:
        for key in (part, number):
            if isinstance(holder, Mapping) and key is not _MISSING and key in holder:
                return holder[key]
    is_index = isinstance(data, list) and isinstance(number, int) and -len(data) <= number < len(data)
    return data[number] if is_index else _MISSING


def traverse_dict_and_list(data: Any, key: Any, default: Any = None, delimiter: str = ":") -> Any:
    for part in key if isinstance(key, (list, tuple)) else str(key).split(delimiter):
        data = _step(data, part)
    return default if data is _MISSING else data


def compare_dicts(old: Any = None, new: Any = None) -> dict[Any, Any]:
    old, new = old or {}, new or {}
    return {key: {"old": old.get(key, ""), "new": new.get(key, "")} for key in {**new, **old}
            if old.get(key, _MISSING) != new.get(key, _MISSING)}


def compare_lists(old: Any = (), new: Any = ()) -> dict[str, list[Any]]:
    sides = {"new": [item for item in new if item not in old], "old": [item for item in old if item not in new]}
    return {side: items for side, items in sides.items() if items}


def is_true(value: Any = None) -> bool:
    for number in (int, float):
        try:
            return bool(number(value) > 0)
        except (TypeError, ValueError):
            pass
    return value.lower() == "true" if isinstance(value, str) else bool(value)


def is_list(value: object) -> bool:
    return isinstance(value, list)


def is_iter(thing: object, ignore: Any = (str,)) -> bool:
    return isinstance(thing, Iterable) and not (ignore and isinstance(thing, ignore))


def is_dictlist(data: object) -> bool:
    return isinstance(data, list) and all(isinstance(item, dict) and len(item) == 1 for item in data)


def repack_dictlist(data: Any, strict: bool = False, recurse: bool = False) -> dict[Any, Any]:
    items = [item if strict or isinstance(item, dict) else {item: None} for item in data]
    if not isinstance(data, list) or not is_dictlist(items):
        return {}
    return {key: repack_dictlist(value, recurse=True) if recurse and is_dictlist(value) else value
            for item in items for key, value in item.items()}


def exactly_n(iterable: Iterable[object], amount: int = 1) -> bool:
    return sum(map(bool, iterable)) == amount


def exactly_one(iterable: Iterable[object]) -> bool:
    return exactly_n(iterable)


def sorted_ignorecase(to_sort: Iterable[str]) -> list[str]:
    return sorted(to_sort, key=str.lower)


def _converter(convert: Callable[[Any, str | None, str], object]) -> Callable[..., Any]:
    def converted(data: Any, encoding: str | None = None, errors: str = "strict", keep: bool = False,
                  preserve_tuples: bool = False, **_: object) -> Any:
        def walk(item: Any) -> Any:
            if isinstance(item, Mapping):
                return {walk(key): walk(value) for key, value in item.items()}
            if isinstance(item, (list, tuple)):
                return (tuple if preserve_tuples and isinstance(item, tuple) else list)(map(walk, item))
            try:
                return convert(item, encoding, errors) if isinstance(item, (str, bytes, bytearray)) else item
            except UnicodeError:
                if keep:
                    return item
                raise
        return walk(data)
    return converted


decode = decode_dict = decode_list = _converter(to_str)
encode = encode_dict = encode_list = _converter(to_bytes)
