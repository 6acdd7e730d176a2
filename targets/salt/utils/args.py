from __future__ import annotations

import shlex
from typing import Any

from salt.exceptions import SaltInvocationError


def clean_kwargs(**kwargs: Any) -> dict[str, Any]:
    return {key: value for key, value in kwargs.items() if not key.startswith("__")}


def invalid_kwargs(invalid_kwargs: dict[str, Any], raise_exc: bool = True) -> str:
    given = ", ".join(f"{key}={value}" for key, value in invalid_kwargs.items())
    message = f"The following keyword arguments are not valid: {given}"
    if raise_exc:
        raise SaltInvocationError(message)
    return message


def shlex_split(s: Any, **options: Any) -> Any:
    return shlex.split(s, **options) if isinstance(s, str) else s


def split_input(val: Any) -> list[Any]:
    return val if isinstance(val, list) else [part.strip() for part in str(val).split(",")]
