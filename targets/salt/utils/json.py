from __future__ import annotations

import json
from functools import partial
from typing import Any

load, loads = json.load, json.loads
dump, dumps = partial(json.dump, ensure_ascii=False), partial(json.dumps, ensure_ascii=False)


def find_json(raw: str) -> Any:
    """The first JSON document that starts a line."""
    offset = 0
    for line in raw.splitlines(keepends=True):
        if line.lstrip().startswith(("{", "[")):
            try:
                return json.JSONDecoder().raw_decode(raw[offset:].lstrip())[0]
            except ValueError:
                pass
        offset += len(line)
    raise ValueError("no JSON was found")
