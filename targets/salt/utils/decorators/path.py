from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from salt import exceptions
from salt.utils import path

from . import Function


def which_bin(exes: list[str]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        @wraps(function)
        def checked(*args: object, **keywords: object) -> object:
            if not path.which_bin(exes):
                raise exceptions.CommandNotFoundError(f"The '{' or '.join(exes)}' binary was not found in $PATH.")
            return function(*args, **keywords)
        return checked
    return decorate


def which(exe: str) -> Callable[[Function], Function]:
    return which_bin([exe])
