from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from contextlib import suppress


def to_bytes(s: object, encoding: str | None = None, errors: str = "strict") -> bytes:
    if isinstance(s, (bytes, bytearray)):
        return bytes(s)
    if isinstance(s, str):
        return s.encode(encoding or "utf-8", errors)
    raise TypeError(f"expected str, bytes, or bytearray not {type(s)}")


def to_str(s: object, encoding: str | None = None, errors: str = "strict", normalize: bool = False) -> str:
    import unicodedata
    text = s if isinstance(s, str) else to_bytes(s).decode(encoding or "utf-8", errors)
    return unicodedata.normalize("NFC", text) if normalize else text


to_unicode = to_str


def to_num(text: str) -> int | float | str:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)  # type: ignore[no-any-return]
    return text


def to_none(text: object) -> object:
    return text if str(text).strip() else None


def is_quoted(value: object) -> str:
    return value[0] if isinstance(value, str) and value[:1] in ("'", '"') and value[0] == value[-1] else ""


def dequote(value: str) -> str:
    return value[1:-1] if is_quoted(value) else value


def is_hex(value: str) -> bool:
    with suppress(TypeError, ValueError):
        int(value, 16)
        return True
    return False


def is_binary(data: str | bytes) -> bool:
    return b"\0" in to_bytes(data)


def contains_whitespace(text: str) -> bool:
    return any(map(str.isspace, text))


def camel_to_snake_case(camel_input: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", camel_input).lower()


def snake_to_camel_case(snake_input: str, uppercamel: bool = False) -> str:
    first, *rest = snake_input.split("_")
    return (first.capitalize() if uppercamel else first) + "".join(map(str.capitalize, rest))


def get_diff(a: Sequence[str | bytes], b: Sequence[str | bytes], *args: str, **options: str) -> str:
    old, new = ([to_str(line) for line in lines] for lines in (a, b))
    return "".join(difflib.unified_diff(old, new, *args, **options))  # type: ignore[arg-type]
