"""`__pillar__`, `__grains__` and `__opts__`. A key is fetched when it is read, so a qube is sent only what it uses."""
from __future__ import annotations

from collections.abc import Callable, Iterator, MutableMapping
from copy import deepcopy
from typing import Any

from .channel import channel
from .values import encode


class SecretHolder(dict[Any, Any]):
    """A dict that tells qctl which of its secrets are read, since what the code makes from those is secret too."""
    secret_keys: set[object]

    def note(self, *keys: object) -> None:
        for key in self.secret_keys.intersection(keys):
            self.secret_keys.remove(key)
            channel.secrets_read.append(encode(dict.get(self, key)))

    def __iter__(self) -> Iterator[Any]:
        """With this, `dict(self)` and `**self` read each key."""
        return super().__iter__()

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return dict, (list(self.items()),)


def noting(name: str, by_key: bool) -> Callable[..., Any]:
    def method(self: SecretHolder, *args: Any) -> Any:
        self.note(*(args[:1] if by_key else self.secret_keys))
        return getattr(dict, name)(self, *args)
    return method


for name in ("__getitem__", "get", "pop", "setdefault"):
    setattr(SecretHolder, name, noting(name, by_key=True))
for name in ("items", "values", "copy", "popitem", "__repr__"):
    setattr(SecretHolder, name, noting(name, by_key=False))


def watched(value: Any, secrets: set[object]) -> Any:
    def is_secret(item: object) -> bool:
        if isinstance(item, (list, tuple)):
            return any(map(is_secret, item))
        return not isinstance(item, dict) and item in secrets

    if isinstance(value, list):
        return [watched(item, secrets) for item in value]
    if not isinstance(value, dict):
        return value
    plain = {key: watched(item, secrets) for key, item in value.items()}
    if not (secret_keys := {key for key in value if is_secret(value[key])}):
        return plain
    holder = SecretHolder(plain)
    holder.secret_keys = secret_keys
    return holder


class Known:
    """What one request has read or set of a mapping."""

    def __init__(self, what: str, **values: object) -> None:
        self.what, self.is_whole = what, False
        self.values: dict[Any, Any] = dict(values)
        self.asked: set[object] = set(values)

    def fetch(self, *key: object) -> dict[Any, Any]:
        found, secrets = channel.ask("read", what=self.what, keys=[encode(one) for one in key])
        return watched(found, set(secrets)) if secrets else found  # type: ignore[no-any-return]

    def including(self, key: object) -> dict[Any, Any]:
        if not self.is_whole and key not in self.asked:
            self.values.update(self.fetch(key))
            self.asked.add(key)
        return self.values

    def whole(self) -> dict[Any, Any]:
        if not self.is_whole:
            fetched = self.fetch()
            fetched.update(self.values)
            self.values, self.is_whole = fetched, True
        return self.values


# One for each request that is under way, innermost last.
known: list[dict[str, Known]] = []


class TargetMapping(MutableMapping[Any, Any]):
    def __init__(self, what: str) -> None:
        self.what = what

    def value(self) -> dict[Any, Any]:
        return known[-1][self.what].whole()

    def __getitem__(self, key: Any) -> Any:
        return known[-1][self.what].including(key)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        known[-1][self.what].asked.add(key)
        known[-1][self.what].values[key] = value

    def __delitem__(self, key: Any) -> None:
        del self.value()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value())

    def __len__(self) -> int:
        return len(self.value())

    def __repr__(self) -> str:
        return repr(self.value())

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[Any, Any]:
        return deepcopy(self.value(), memo)

    def copy(self) -> dict[Any, Any]:
        return self.value().copy()


pillar, grains, opts = TargetMapping("pillar"), TargetMapping("grains"), TargetMapping("opts")
