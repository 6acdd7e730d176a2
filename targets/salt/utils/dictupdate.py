from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from copy import deepcopy
from typing import Any


def update(dest: Any, upd: Any, recursive_update: bool = True, merge_lists: bool = False) -> Any:
    if not isinstance(dest, MutableMapping) or not isinstance(upd, Mapping):
        raise TypeError("Cannot update using non-dict types in dictupdate.update()")
    for key, new in upd.items():
        old = dest.get(key) if recursive_update else None
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            new = update(old, new, merge_lists=merge_lists)
        elif merge_lists and isinstance(old, list) and isinstance(new, list):
            new = deepcopy(old) + [item for item in new if item not in old]
        dest[key] = new
    return dest


def merge_recurse(obj_a: Any, obj_b: Any, merge_lists: bool = False) -> Any:
    return update(deepcopy(obj_a), obj_b, merge_lists=merge_lists)


def merge_overwrite(obj_a: Any, obj_b: Any, merge_lists: bool = False) -> Any:
    obj_a.update({key: obj_b[key] for key in obj_b if key in obj_a})
    return merge_recurse(obj_a, obj_b, merge_lists)


def merge_list(obj_a: Any, obj_b: Any) -> Any:
    return {key: [value, obj_b[key]] if key in obj_b else value for key, value in obj_a.items()}


def merge(obj_a: Any, obj_b: Any, strategy: str = "smart", renderer: str = "yaml", merge_lists: bool = False) -> Any:
    if strategy == "aggregate":
        raise ValueError("qctl has no merge strategy 'aggregate'")
    if strategy == "list":
        return merge_list(obj_a, obj_b)
    return (merge_overwrite if strategy == "overwrite" else merge_recurse)(obj_a, obj_b, merge_lists)


def _holder(in_dict: Any, keys: str, delimiter: str) -> tuple[Any, str]:
    *above, last = keys.split(delimiter)
    for key in above:
        if not isinstance(in_dict.get(key), dict):
            in_dict[key] = {}
        in_dict = in_dict[key]
    return in_dict, last


def ensure_dict_key(in_dict: Any, keys: str, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    _holder(in_dict, keys + delimiter, delimiter)
    return in_dict


def set_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _holder(in_dict, keys, delimiter)
    holder[key] = value
    return in_dict


def update_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    _holder(in_dict, keys + delimiter, delimiter)[0].update(value)
    return in_dict


def extend_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _holder(in_dict, keys, delimiter)
    holder[key] = [*(holder.get(key) or ()), *value]
    return in_dict


def append_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    return extend_dict_key_value(in_dict, keys, [value], delimiter)
