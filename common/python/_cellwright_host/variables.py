"""Which variables of modules and classes keep their values through a reload.

One does if the new code starts it at the same plain value as the old code did. So a registry or a
counter goes on, and a constant that was edited changes.
"""

from __future__ import annotations

import marshal

from _cellwright_core import Vector2, Vector3, Vector4

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from types import ModuleType
    from typing import Any

    # A module's name and a class's path in it, or "" for the module itself.
    Place = tuple[str, str]
    # A fingerprint of each variable's value, or None for one that is not plain.
    Starts = dict[Place, dict[str, object]]

MOST_PARTS = 10_000  # of one value, beside those that marshal can take
_SCALARS = frozenset({type(None), bool, int, str, bytes})
_CONTAINERS = (dict, list, set, tuple, frozenset)

# Of the code that is running.
starts: Starts = {}


class _NotPlain(Exception):
    pass


def is_enum(kind: type) -> bool:
    return "_member_map_" in vars(kind)


def classes_in(owner: Any, module: str, path: str = "") -> Iterator[tuple[str, type]]:
    """Those that are defined there, and in them, with their paths."""
    for name, value in list(vars(owner).items()):
        if isinstance(value, type) and value.__module__ == module:
            if value.__qualname__ == path + name:
                yield path + name, value
                yield from classes_in(value, module, f"{path}{name}.")


def namespaces(modules: Mapping[str, ModuleType]) -> Iterator[tuple[Place, Any]]:
    for name, module in modules.items():
        yield (name, ""), module
        yield from (((name, path), kind) for path, kind in classes_in(module, name))


def is_variable(name: str, value: object) -> bool:
    is_special = name.startswith("__") and name.endswith("__")
    return not is_special and not hasattr(type(value), "__get__")


class _Fingerprints:
    def __init__(self, modules: Mapping[str, ModuleType]) -> None:
        self.modules = modules
        self.known: dict[int, object] = {}  # since many modules import one large table
        self.parts_left = 0

    def of(self, value: Any) -> object:
        if type(value) in _SCALARS:
            return type(value), value
        if callable(value):
            return None
        if id(value) not in self.known:
            self.parts_left = MOST_PARTS
            try:
                self.known[id(value)] = self.describe(value)
            except (_NotPlain, RecursionError):
                self.known[id(value)] = None
        return self.known[id(value)]

    def describe(self, value: Any) -> object:
        self.parts_left -= 1
        kind = type(value)
        if self.parts_left < 0 or callable(value):
            raise _NotPlain
        try:
            return hash(marshal.dumps(value, 2))
        except ValueError:
            pass
        if kind in (Vector2, Vector3, Vector4):
            return tuple(value)
        if is_enum(kind):
            return kind.__qualname__, value.name
        if kind not in _CONTAINERS and kind.__module__ not in (*self.modules, "collections"):
            raise _NotPlain
        is_iterable = isinstance(value, _CONTAINERS) or kind.__name__ == "deque"
        parts = [*(value.items() if isinstance(value, dict) else value if is_iterable else ())]
        parts += getattr(value, "__dict__", {}).items()
        parts += [getattr(value, name, None) for name in vars(kind).get("__slots__", ())]
        return kind.__qualname__, *map(self.describe, parts)


def record(modules: Mapping[str, ModuleType]) -> Starts:
    """Call it when they have just been imported."""
    fingerprints = _Fingerprints(modules)
    return {
        place: {name: fingerprints.of(value) for name, value in list(vars(owner).items())}
        for place, owner in namespaces(modules)
    }


def kept_names(
    old: Mapping[str, Any],
    new: Mapping[str, Any],
    old_start: dict[str, object] | None,
    new_start: dict[str, object],
) -> Iterator[str]:
    """`old_start` is None for a module that a function imported, after the world had started."""
    listed = new.get("__keep__", ())
    listed = (listed,) if isinstance(listed, str) else listed
    for name, value in old.items():
        if not is_variable(name, value) or not is_variable(name, new.get(name)):
            continue
        if name in listed:
            yield name
        elif old_start is None:
            is_blank = name in new and new_start.get(name) is not None and _is_blank(new[name])
            if is_blank:
                yield name
        elif name not in old_start:
            if name not in new:
                yield name  # it was made while the world ran
        elif old_start[name] is not None and old_start[name] == new_start.get(name):
            yield name


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, (dict, list, set)) and not value)
