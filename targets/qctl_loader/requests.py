"""What qctl asks for: to call a function or a state, to render a file, or to collect grains."""
from __future__ import annotations

import importlib.util
import inspect
import logging
import re
import sys
import traceback
from collections.abc import Callable
from typing import Any

from qctl_importer import Source
from salt.exceptions import SaltInvocationError
from salt.utils.dictupdate import update

from . import calls, modules, target
from .channel import Message, channel
from .output import LEVELS
from .values import encode

MAX_MESSAGE = 64 * 1024
MAX_PLACES = 6

context: dict[Any, Any] = {}
rendered_files: set[str] = set()


def failure_of(error: BaseException, file: str | None = None) -> Message:
    """The error, with the places in the tree's files that it went through, innermost first."""
    files = rendered_files | {source.file for source in modules.sources.values()}
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename in files:
        places, text = [*places, (str(error.filename), error.lineno or 1)], error.msg
    if isinstance(error, ImportError) and (error.name or "").split(".")[0] == "salt":
        text = f"{text.partition(' (<qctl>')[0]}; qctl has only a part of Salt's Python: see docs/python.md"
    if not isinstance(error, (modules.Declined, calls.Unavailable)):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    own = [{"file": name, "line": line} for name, line in reversed(places) if name in files]
    message = text if len(text) <= MAX_MESSAGE else text[:MAX_MESSAGE].rpartition("\n")[0] or type(error).__name__
    return {"message": message, "places": own[:MAX_PLACES] or ([{"file": file}] if file else [])}


def absence(paths: list[str]) -> Message:
    failed = [(module.failure, module.source.file) for module in map(modules.load, paths) if module.failure]
    broken = [(error, file) for error, file in failed if not isinstance(error, modules.Declined)]
    failure = failure_of(*(broken or failed)[0]) if failed else None
    return {"type": "absent", "isBroken": bool(broken), "failure": failure}


def returned(value: object, **more: object) -> Message:
    return {"type": "returned", "value": encode(value), **more}


def look_up(request: Message) -> Message:
    return returned(True) if modules.find(request["name"], request["paths"]) else absence(request["paths"])


def call_function(request: Message) -> Message:
    if not (found := modules.find(request["name"], request["paths"])):
        return absence(request["paths"])
    args = request["args"]
    before = [encode(arg) for arg in args]
    context.pop("retcode", None)
    value = found[1](*args, **request["keywords"])
    changed = [{"index": index, "value": new} for index, new in enumerate(map(encode, args)) if new != before[index]]
    code = context.get("retcode")
    return returned(value, changed=changed, exitCode=code % 256 if isinstance(code, int) else None)


def state_arguments(name: str, function: modules.Function, low: dict[str, Any], internal: list[str]) -> dict[str, Any]:
    """Those that it declares, and for `**kwargs` all but the runner's own."""
    parameters = inspect.signature(function).parameters.values()
    declared = {one.name: one for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)}
    if missing := [key for key, one in declared.items() if one.default is one.empty and key not in low]:
        raise SaltInvocationError(f"Missing parameter {missing[0]} for state {name}")
    given = {key: value for key, value in low.items() if key in declared or key not in internal}
    if (unknown := given.keys() - declared) and all(one.kind != one.VAR_KEYWORD for one in parameters):
        raise SaltInvocationError(f"'{min(unknown)}' is an invalid keyword argument for '{name}'")
    return given


def call_state(request: Message) -> Message:
    name, low = request["name"], request["low"]
    if not (found := modules.find(name, request["paths"])):
        return absence(request["paths"])
    module, function = found
    if not module.is_initialised and "mod_init" in module.functions:
        module.is_initialised = bool(module.functions["mod_init"](low))
    given = state_arguments(name, function, low, request["internal"])
    # A decorator's wrapper may look for these among the positional ones.
    parameters = inspect.signature(function).parameters.values()
    required = [one.name for one in parameters if one.kind == one.POSITIONAL_OR_KEYWORD and one.default is one.empty]
    args = [given.pop(key) for key in required]
    return returned(function(*args, **given))


def render(request: Message) -> Message:
    """`#!py` and `template: py`. Here the pillar and the grains are real dicts, if the text uses them."""
    text, variables = request["text"], request["variables"]
    given = {"salt": calls.functions, "opts": target.opts, "saltenv": modules.dunders["__env__"]}
    for name, mapping in (("pillar", target.pillar), ("grains", target.grains)):
        given[name] = mapping.value() if re.search(rf"(?<!['\"]){name}", text) else mapping
    given |= {f"__{name}__": given[name] for name in ("pillar", "grains")}
    given |= {"__sls__": variables.get("sls", ""), "context": variables, **variables}
    source = Source(request["file"], text, modules.dunders | given)
    rendered_files.add(source.file)
    module = sys.modules["salt.loaded.render"] = importlib.util.module_from_spec(source.spec("salt.loaded.render"))
    source.exec_module(module)
    # After `import salt.utils`, one name stands for the package and for the functions.
    if inspect.ismodule(module.salt):
        vars(module)["salt"] = PackageAndFunctions("salt")
    if not callable(getattr(module, "run", None)):
        raise TypeError("the file must define run(), which returns what it renders to")
    return returned(module.run())


class PackageAndFunctions(calls.Catalogue):
    def __init__(self, package: str) -> None:
        super().__init__("function")
        self._package = sys.modules[package]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._package, name, None) or super().__getattr__(name)


def collect_grains(request: Message) -> Message:
    """A module or a function that fails takes nothing from the others."""
    found: dict[str, Any] = {}
    failures = []
    for module in map(modules.load, request["paths"]):
        if module.failure and not isinstance(module.failure, modules.Declined):
            failures.append(failure_of(module.failure, module.source.file))
        for function in module.functions.values():
            try:
                wanted = inspect.signature(function).parameters
                given: dict[str, object] = {"proxy": None} if "proxy" in wanted else {}
                if "grains" in wanted:
                    given["grains"] = target.grains.copy() | found
                if isinstance(more := function(**given), dict):
                    update(found, more) if target.opts.get("grains_deep_merge") else found.update(more)
            except BaseException as error:
                failures.append(failure_of(error, module.source.file))
    return returned(found, failures=failures)


def tell_kept(request: Message) -> Message:
    """The texts that outlast a call, so that qctl can tell whether a later one may use a secret."""
    queue = [context, *(value for names in modules.namespaces() for key, value in names.items() if key[:2] != "__")]
    seen, texts = set(), []
    for item in queue:
        if isinstance(item, (str, bytes)):
            texts.append(item)
        elif inspect.isfunction(item):
            queue.append(vars(item))
        elif isinstance(item, (dict, list, tuple, set)) and id(item) not in seen:
            seen.add(id(item))
            queue.extend(dict.values(item) if isinstance(item, dict) else item)
    return returned(texts)


HANDLERS: dict[str, Callable[[Message], Message]] = {
    "look-up": look_up, "function": call_function, "state": call_state, "render": render, "grains": collect_grains,
    "kept": tell_kept,
}


def serve(request: Message) -> Message:
    if request["tree"] is not None:
        modules.add_tree(request["tree"])
        logging.root.setLevel(LEVELS.get(request["logLevel"], 1))
    if request["reload"]:
        modules.forget()
    outer = {name: modules.dunders.get(name) for name in ("__env__", "__low__")}
    modules.set_dunders({"__env__": request["saltenv"], "__low__": request.get("low", {})})
    target.known.append({"pillar": target.Known("pillar"), "grains": target.Known("grains"),
                         "opts": target.Known("opts", test=request["test"])})
    try:
        return HANDLERS[request["type"]](request)
    except BaseException as error:
        return {"type": "raised", "failure": failure_of(error)}
    finally:
        target.known.pop()
        modules.set_dunders(outer)


def main() -> None:
    modules.dunders.update(__salt__=calls.functions, __states__=calls.states, __utils__=calls.utilities,
                           __pillar__=target.pillar, __grains__=target.grains, __opts__=target.opts,
                           __context__=context)
    channel.serve = serve
    channel.serve_forever()
