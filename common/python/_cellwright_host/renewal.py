"""Pointing the objects of a running world at the classes and functions of newly imported code."""

from __future__ import annotations

import gc
from collections import deque
from types import CellType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from _cellwright_core import _setClosure

_OBJECTS_AT_A_TIME = 256
_set_class = vars(object)["__class__"].__set__


def become(old: FunctionType, new: FunctionType) -> None:
    """Whoever holds the old function now runs the new. A call that has begun is not affected."""
    _setClosure(old, new.__code__, new.__closure__)
    for name in ("__defaults__", "__kwdefaults__", "__annotations__", "__doc__", "__dict__"):
        setattr(old, name, getattr(new, name))


def layout_of(kind: type) -> tuple[object, ...]:
    """An object can change its class only for one of which this is the same."""
    slots = [sorted(_slots_in(base)) for base in kind.__mro__]
    native = [base for base in kind.__mro__ if not base.__flags__ & 1 << 9]
    return [each for each in slots if each], native, kind.__basicsize__, kind.__dictoffset__ != 0


def _slots_in(kind: type) -> dict[str, MemberDescriptorType]:
    members = vars(kind).items() if "__slots__" in vars(kind) else ()
    return {name: each for name, each in members if isinstance(each, MemberDescriptorType)}


class Renewal:
    """Make it before working out the replacements, so that it does not find those tables too."""

    def __init__(self) -> None:
        self.objects = gc.get_objects()
        # By id, an object and what replaces it.
        self.replacements: dict[int, tuple[Any, Any]] = {}
        self.new_classes: dict[int, type] = {}
        self.stuck: set[str] = set()

    def replace(self, old: object, new: object) -> None:
        if old is not new:
            self.replacements[id(old)] = old, new

    def replace_class(self, old: type, new: type) -> None:
        self.replace(old, new)
        if "_member_map_" not in vars(old):
            self.new_classes[id(old)] = new
            return
        members = getattr(new, "_member_map_", {})
        for name, member in vars(old)["_member_map_"].items():
            self.replace(member, members.get(name, member))
        for value, member in list(getattr(old, "_value2member_map_").items()):
            if id(member) not in self.replacements and hasattr(new, "_flag_mask_"):
                try:
                    self.replace(member, new(value))  # a combination of flags
                except ValueError:
                    pass

    def renewed(self, value: Any) -> Any:
        found = self.replacements.get(id(value))
        return found[1] if found else value

    def run(self) -> None:
        classes = [each for each in self.objects if issubclass(type(each), type)]
        self.swap_classes()
        self.replace_immutables()
        for kind in classes:
            if id(kind) not in self.replacements:
                self.renew_class(kind)
        # Changing one of these behind its class's back would corrupt the method cache.
        class_dicts = {id(gc.get_referents(vars(kind))[0]) for kind in classes}
        for holder in self.holders(self.objects):
            if id(holder) not in class_dicts:
                try:
                    self.renew_holder(holder)
                except Exception:
                    self.stuck.add(type(holder).__qualname__)

    def swap_classes(self) -> None:
        new_classes = self.new_classes
        for each in [each for each in self.objects if id(type(each)) in new_classes]:
            try:
                _set_class(each, new_classes[id(type(each))])
            except TypeError:
                self.stuck.add(type(each).__qualname__)

    def holders(self, objects: list[Any]) -> list[Any]:
        stale, found = self.replacements.keys(), []
        for start in range(0, len(objects), _OBJECTS_AT_A_TIME):
            some = objects[start:start + _OBJECTS_AT_A_TIME]
            if not stale.isdisjoint(map(id, gc.get_referents(*some))):
                found += [o for o in some if not stale.isdisjoint(map(id, gc.get_referents(o)))]
        return found

    def replace_immutables(self) -> None:
        """Each round reaches those that hold the ones of the last."""
        kinds = (tuple, frozenset, MethodType)
        candidates = [each for each in self.objects if issubclass(type(each), kinds)]
        rebuilt: dict[int, Any] = {}
        while fresh := [each for each in self.holders(candidates) if id(each) not in rebuilt]:
            rebuilt.update((id(each), each) for each in fresh)
            for each in fresh:
                self.replace(each, self.rebuild(each))

    def rebuild(self, value: Any) -> Any:
        kind = type(value)
        if kind is MethodType:
            return MethodType(self.renewed(value.__func__), self.renewed(value.__self__))
        base: Any = tuple if issubclass(kind, tuple) else frozenset
        items = [
            self.rebuild(each) if type(each) in (tuple, MethodType) else self.renewed(each)
            for each in base.__iter__(value)
        ]
        try:
            return base.__new__(kind, items)
        except TypeError:
            return value

    def renew_class(self, kind: type) -> None:
        """For a new class, or one that no new class replaces."""
        try:
            for name, value in list(vars(kind).items()):
                if id(value) in self.replacements:
                    type.__setattr__(kind, name, self.renewed(value))
            if any(id(base) in self.new_classes for base in kind.__bases__):
                kind.__bases__ = tuple(map(self.renewed, kind.__bases__))
        except (TypeError, AttributeError):
            pass  # its objects go on with the bases that they have

    def renew_holder(self, holder: Any) -> None:
        kind, renewed = type(holder), self.renewed
        if kind is CellType:
            holder.cell_contents = renewed(holder.cell_contents)
        elif issubclass(kind, dict):
            pairs = list(holder.items())
            if any(id(key) in self.replacements for key, _ in pairs):
                holder.clear()
                holder.update({renewed(key): value for key, value in pairs})
            for key, value in pairs:
                if id(value) in self.replacements:
                    holder[renewed(key)] = renewed(value)
        elif issubclass(kind, (list, deque, set)):
            items = list(map(renewed, holder))
            holder.clear()
            (holder.update if issubclass(kind, set) else holder.extend)(items)
        if issubclass(kind, (type, ModuleType, FunctionType)) or not kind.__flags__ & 1 << 9:
            return
        if kind.__dictoffset__:
            self.renew_holder(object.__getattribute__(holder, "__dict__"))
        for slot in [each for base in kind.__mro__ for each in _slots_in(base).values()]:
            try:
                slot.__set__(holder, renewed(slot.__get__(holder)))
            except AttributeError:
                pass  # it was never set
