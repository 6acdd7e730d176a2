from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from salt import submodule

Function = Callable[..., Any]

__getattr__ = partial(submodule, __name__)


def memoize(func: Function) -> Function:
    results: dict[str, object] = {}

    @wraps(func)
    def remembering(*args: object, **keywords: object) -> object:
        key = repr((args, sorted(keywords.items())))
        if key not in results:
            results[key] = func(*args, **keywords)
        return results[key]
    vars(remembering)["results"] = results
    return remembering


def depends(*dependencies: str | bool, fallback_function: Function | None = None) -> Callable[[Function], Function]:
    """The function is not available unless each dependency is true, or names what its module has imported."""
    imported = sys._getframe(1).f_globals

    def decorate(function: Function) -> Function:
        if all(one in imported if isinstance(one, str) else one for one in dependencies):
            return function
        if fallback_function:
            return fallback_function
        setattr(function, "lacks_dependency", True)
        return function
    return decorate


def identical_signature_wrapper(original_function: Function, wrapped_function: Function) -> Function:
    return wraps(original_function)(wrapped_function)
