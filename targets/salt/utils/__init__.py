from functools import partial

from salt import submodule

__getattr__ = partial(submodule, __name__)
