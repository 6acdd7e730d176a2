from collections import OrderedDict, defaultdict

__all__ = ["OrderedDict", "DefaultOrderedDict"]

DefaultOrderedDict = defaultdict
