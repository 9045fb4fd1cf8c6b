"""KBEngine's names for the script API. Any name that is not here is looked up in `cellwright`."""

from __future__ import annotations

from importlib import import_module as _import_module

import cellwright as _cellwright
from _cellwright_engines import lacking as _lacking
from _cellwright_host import role as _role

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = list(_cellwright.__all__)

globalData = getattr(_cellwright, "globalData", {})

for _name in ("common", _role.name) if _role.name else ("common",):
    _module = _import_module(f"_cellwright_engines.kbengine.{_name}")
    globals().update((each, getattr(_module, each)) for each in _module.__all__)
    __all__ += [each for each in _module.__all__ if each not in __all__]


def __getattr__(name: str) -> Any:
    reason = _lacking.FUNCTIONS.get(name, "")
    if name.startswith("__") or reason or not hasattr(_cellwright, name):
        cause = _lacking.explain("it", reason, _role.name)
        raise AttributeError(f"module 'KBEngine' has no attribute {name!r} ({cause})")
    return getattr(_cellwright, name)
