"""`import salt.modules.cmdmod`, as grains modules do, gives the functions that `__salt__` has under `cmd`."""
from __future__ import annotations

import sys
from functools import partial
from importlib.machinery import ModuleSpec

from qctl_importer import Source
from qctl_loader.calls import Family, functions
from salt import submodule

FAMILIES = {"cmdmod": "cmd", "aptpkg": "pkg", "yumpkg": "pkg", "systemd_service": "service", "useradd": "user"}
QUIET = {"_run_quiet": "run", "_run_all_quiet": "run_all", "_retcode_quiet": "retcode"}


class Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, short = name.rpartition(".")
        family = FAMILIES.get(short, short)
        if package != __name__ or not any(other.startswith(f"{family}.") for other in functions):
            return None

        def member(wanted: str) -> object:
            return getattr(Family(functions, family), QUIET.get(wanted, wanted))
        return Source(f"<qctl>/{name}", "", {"__getattr__": member}).spec(name)


sys.meta_path.append(Finder())
__getattr__ = partial(submodule, __name__)
