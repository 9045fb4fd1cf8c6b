"""`import BigWorld` gives the very same module as `import cellwright`."""

import sys

import cellwright
from _cellwright_host import role


def _refuse(name: str) -> object:
    from _cellwright_engines import lacking

    cause = lacking.explain("it", lacking.FUNCTIONS.get(name, ""), role.name)
    raise AttributeError(f"module 'cellwright' has no attribute {name!r} ({cause})")


if role.name == "base":
    from _cellwright_engines import bigworld

    vars(cellwright).update(bigworld.base_names())
vars(cellwright)["__getattr__"] = _refuse
sys.modules[__name__] = cellwright
