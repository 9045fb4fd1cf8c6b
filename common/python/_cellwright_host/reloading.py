"""Replacing one role's scripts while its world runs. common/script/loader.c calls this.

Every module is imported afresh, as at a start, but into its old namespace, so that code which is
still running sees the same globals as the new. `stage` does that and can be undone; `adopt` then
moves the world's objects over.
"""

from __future__ import annotations

import gc
import linecache
import os
import sys
from collections import Counter
from copy import copy
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FunctionType, ModuleType
from typing import Any

from _cellwright_core import _guarded

from . import Problem, classnames, importer, shared, variables
from .loader import Loader, World, class_line
from .renewal import Renewal, become, layout_of

_CLASSNAME_TABLES = ("declared", "declared_by", "types", "class_of", "_default_of")


class _ReusingLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return importer.blank_module(spec.name)


class _Finder:
    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in importer.retired else None
        if spec is None or type(spec.loader) is not SourceFileLoader or not spec.origin:
            return None
        spec.loader = _ReusingLoader(name, spec.origin)
        return spec


_finder: Any = _Finder()


def _key_of(function: FunctionType) -> tuple[int, str]:
    return id(function.__globals__), function.__code__.co_qualname


class Staging(Loader):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.was_frozen = gc.get_freeze_count() > 0
        gc.unfreeze()
        self.old_modules = importer.world_modules()
        ours = set(map(id, self.old_modules.values()))
        self.old_entries = {name: each for name, each in sys.modules.items() if id(each) in ours}
        self.old_globals = {name: dict(vars(each)) for name, each in self.old_modules.items()}
        self.old_owners = dict(variables.namespaces(self.old_modules))
        self.old_tables = {name: copy(getattr(classnames, name)) for name in _CLASSNAME_TABLES}
        self.old_functions = self.named_functions(gc.get_objects())
        self.old_stock = dict(vars(sys.modules["stock"])) if self.stock else {}
        self.old_shared = dict(shared.global_data())
        self.starts: variables.Starts = {}

    def named_functions(self, objects: list[Any]) -> list[FunctionType]:
        namespaces = {id(vars(module)) for module in self.old_modules.values()}
        return [
            each
            for each in objects
            if type(each) is FunctionType and id(each.__globals__) in namespaces
            if "<" not in each.__code__.co_qualname
        ]

    def open(self) -> None:
        for name in self.old_entries:
            del sys.modules[name]
            if name.startswith("stock."):
                vars(sys.modules["stock"]).pop(name.removeprefix("stock."), None)
        importer.retired.update(self.old_modules)
        importer.add_folders(self.folders)
        invalidate_caches()
        linecache.clearcache()

    def import_all(self) -> tuple[object, ...]:
        sys.meta_path.insert(0, _finder)
        loaded = self.load()
        for name in self.old_modules:
            self.import_again(name)
        self.check_layouts()
        self.starts = variables.record(importer.world_modules())
        return loaded

    def import_again(self, name: str) -> None:
        """For one that no script imports at its top, though a function may."""
        file = self.old_globals[name].get("__file__") or ""
        has_failed = any(problem[0] for problem in self.problems)
        if name in sys.modules or has_failed or not os.path.isfile(file):
            return
        try:
            importer.import_script(file) if name.startswith("_world_") else import_module(name)
        except BaseException as error:
            self.report_exception(error, file)

    def check_layouts(self) -> None:
        for each in self.types:
            old = self.old_tables["class_of"].get(each.name)
            new = classnames.class_of.get(each.name)
            if old and new and layout_of(old) != layout_of(new):
                line = class_line(each.script, each.name) if each.script else 0
                message = f"the __slots__ of {each.name} have changed, so restart the server"
                self.report(each.script or self.folder, line, message)

    def settle_global_data(self, adopts: bool) -> None:
        """What scripts store as they are imported is a starting value, so only new keys count."""
        data = shared.global_data()
        added = {key: value for key, value in data.items() if key not in self.old_shared}
        _refill(data._items, self.old_shared)
        if adopts:
            data.update(added)

    def abandon(self) -> None:
        ours = set(map(id, importer.world_modules().values()))
        for name in [name for name, each in sys.modules.items() if id(each) in ours]:
            del sys.modules[name]
        sys.modules.update(self.old_entries)
        for name, module in self.old_modules.items():
            _refill(vars(module), self.old_globals[name])
        if self.stock:
            _refill(vars(sys.modules["stock"]), self.old_stock)
        for name, table in self.old_tables.items():
            setattr(classnames, name, table)

    def adopt(self) -> list[Problem]:
        renewal = Renewal()
        owners = dict(variables.namespaces(importer.world_modules()))
        stuck = self.pair_classes(renewal, owners)
        self.pair_functions(renewal, stuck)
        for place, owner in owners.items():
            if place in self.old_owners and place not in stuck:
                self.carry_over(renewal, place, owner)
        variables.starts = self.starts
        renewal.run()
        message = "any {} that exists keeps its old code, since its __slots__ or its base changed"
        names = sorted(renewal.stuck.union(path for _, path in stuck))
        return [(False, self.folder, 0, message.format(name)) for name in names]

    def pair_classes(self, renewal: Renewal, owners: dict[Any, Any]) -> set[variables.Place]:
        """Returns those that cannot be paired."""
        stuck = set()
        for place, old in self.old_owners.items():
            if place[1] and place in owners:
                if layout_of(old) == layout_of(owners[place]):
                    renewal.replace_class(old, owners[place])
                else:
                    stuck.add(place)
        # The loader makes some classes of its own, which no module names.
        for name, old in self.old_tables["class_of"].items():
            if new := classnames.class_of.get(name):
                renewal.replace_class(old, new)
                slots = zip(getattr(old, "@slots", ()), getattr(new, "@slots", ()))
                for old_slot, new_slot in slots:
                    renewal.replace_class(old_slot.kind, new_slot.kind)
        return stuck

    def pair_functions(self, renewal: Renewal, stuck: set[variables.Place]) -> None:
        old = set(map(id, self.old_functions))
        fresh = [each for each in self.named_functions(renewal.objects) if id(each) not in old]
        # A property's getter and setter have one name, and so cannot be told apart.
        counts = Counter(map(_key_of, fresh))
        new = {_key_of(each): each for each in fresh if counts[_key_of(each)] == 1}
        for function in self.old_functions:
            place = function.__globals__.get("__name__"), _key_of(function)[1].rpartition(".")[0]
            if _key_of(function) in new and place not in stuck:
                become(function, new[_key_of(function)])

    def carry_over(self, renewal: Renewal, place: variables.Place, owner: Any) -> None:
        is_class = bool(place[1])
        old = vars(self.old_owners[place]) if is_class else self.old_globals[place[0]]
        new = dict(vars(owner))
        # The old function is the one that stays, so that `self.state == self.chase` still holds.
        for name, function in new.items():
            former = old.get(name)
            if type(function) is FunctionType and type(former) is FunctionType:
                if former.__code__ is function.__code__ and "<" not in _key_of(function)[1]:
                    renewal.replace(function, former)
        if is_class and variables.is_enum(owner):
            return
        starts = variables.starts.get(place), self.starts.get(place, {})
        for name in list(variables.kept_names(old, new, *starts)):
            is_alike = old[name].__class__.__name__ == new.get(name).__class__.__name__
            if is_alike and _has_identity(new.get(name)):
                renewal.replace(new[name], old[name])
            if is_class:
                type.__setattr__(owner, name, old[name])
            else:
                vars(owner)[name] = old[name]


def _has_identity(value: object) -> bool:
    """Whether other names for it must follow it, as those of a shared 0 or () must not."""
    kind = type(value)
    is_instance = kind.__dictoffset__ != 0 and not callable(value) and not variables.is_enum(kind)
    return isinstance(value, (dict, list, set)) or is_instance or kind.__name__ == "deque"


def _refill(namespace: dict[str, Any], contents: dict[str, Any]) -> None:
    namespace.clear()
    namespace.update(contents)


_staged: list[Staging] = []


def stage(world: World) -> tuple[object, ...]:
    """As loader.load. `finish` must follow, whatever this does."""
    _staged.append(Staging(world))
    return (*_staged[0].import_all(), _staged[0].problems)


def finish(adopts: bool) -> list[Problem]:
    if not _staged:
        return []
    sys.meta_path[:] = [each for each in sys.meta_path if each is not _finder]
    importer.retired.clear()
    _staged[0].settle_global_data(adopts)
    if adopts:
        return _staged[0].adopt()
    _staged[0].abandon()
    return []


def tidy() -> None:
    """Call it once C has let go of the classes that lost."""
    was_frozen = bool(_staged) and _staged.pop().was_frozen
    _guarded(gc.collect)
    if was_frozen:
        gc.freeze()
