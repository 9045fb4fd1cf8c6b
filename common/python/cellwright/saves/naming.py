"""The classes and functions that a save may name: the world's own, and the gameplay layer's."""

from __future__ import annotations

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from enum import Enum
from functools import cache
from random import Random
from types import MemberDescriptorType
from typing import Any

from _cellwright_host import importer

from ..gameplay.state import engine

# What a world's class may derive from, beside `object`, and still be saved.
CONTAINERS = (OrderedDict, defaultdict, Counter, dict, list, deque, set, Random)
# What else an attribute, or a defaultdict's factory, may name.
BUILT_INS: dict[tuple[str, str], Any] = {
    (each.__module__, each.__name__): each
    for each in (*CONTAINERS, bool, bytes, float, frozenset, int, str, tuple)
}
_HEAP_TYPE = 1 << 9


class Missing(Exception):
    """A save names something that the scripts no longer have."""


class Names:
    def __init__(self) -> None:
        self.modules = importer.world_modules() | {
            name: module
            for name, module in sys.modules.items()
            if name.startswith("cellwright.gameplay.")
        }
        self._module_count = len(sys.modules)
        self.slots_of: Callable[[type], dict[str, MemberDescriptorType]] = cache(_slots_of)
        self.container_of: Callable[[type], type | None] = cache(_container_of)
        self.name_of: Callable[[Any], tuple[str, str] | None] = cache(self._name_of)

    def is_outdated(self) -> bool:
        """Whether a module has been imported since."""
        return len(sys.modules) != self._module_count

    def find(self, module: str, path: str) -> Any:
        """Imports nothing, and runs no script."""
        if (module, path) in BUILT_INS:
            return BUILT_INS[module, path]
        if module == engine.__name__ and path in engine.__all__:
            return getattr(engine, path)
        found: Any = self.modules.get(module)
        for part in path.split("."):
            if isinstance(found, type) and part.startswith("__") and not part.endswith("__"):
                part = f"_{found.__name__.lstrip('_')}{part}"
            found = getattr(found, "__dict__", {}).get(part)
            if isinstance(found, (staticmethod, classmethod)):
                found = found.__func__
        if not callable(found) or getattr(found, "__module__", None) not in self.modules:
            raise Missing(f"the scripts have no {module}.{path}")
        return found

    def _name_of(self, named: Any) -> tuple[str, str] | None:
        name = str(getattr(named, "__module__", "")), str(getattr(named, "__qualname__", ""))
        try:
            return name if self.find(*name) is named else None
        except Missing:
            return None


def _slots_of(kind: type) -> dict[str, MemberDescriptorType]:
    return {
        name: member
        for base in kind.__mro__
        if "__slots__" in vars(base) and not base.__module__.startswith("cellwright")
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    }


def _container_of(kind: type) -> type | None:
    """What holds the state of its instances, beside their attributes. None if that is unknown."""
    if issubclass(kind, (Enum, engine.Entity)):
        return None
    for container in (*CONTAINERS, tuple):
        if issubclass(kind, container):
            return container
    is_pure = all(base.__flags__ & _HEAP_TYPE for base in kind.__mro__[:-1])
    is_native = any(
        type(vars(base).get("__new__")).__name__.startswith("builtin") for base in kind.__mro__[:-1]
    )
    return object if is_pure and not is_native else None
