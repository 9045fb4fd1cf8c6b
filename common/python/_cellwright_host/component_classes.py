"""Loading components' classes, and fitting them into their owners'."""

from __future__ import annotations

import os

from cellwright import callbacks, components
from cellwright.components import ComponentRemote, EntityComponent

from .signatures import most_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from .loader import EntityType, Loader

__all__ = ["ComponentRemote", "fit"]

_OBJECTS = "@components"
_NOT_PASSED_ON = ("onAttached", "onDetached", "onTimer")
_CHANGE_PREFIXES = ("set_", "setNested_", "setSlice_")


class Member:
    """A component's declared property."""

    def __init__(self, name: str, default: tuple[object, ...]) -> None:
        self.name, self.default = name, default

    def __get__(self, component: EntityComponent | None, owner: type | None = None) -> Any:
        if component is None:
            return self
        return getattr(component._owner, f"{component._slot}.{self.name}")

    def __set__(self, component: EntityComponent, value: object) -> None:
        setattr(component._owner, f"{component._slot}.{self.name}", value)


class Slot:
    """The attribute that gives an entity's component. Assigning a dict sets its properties."""

    def __init__(self, name: str, kind: Any, properties: list[str]) -> None:
        self.name, self.kind, self.properties = name, kind, properties

    def __get__(self, entity: Any, owner: type | None = None) -> Any:
        if entity is None:
            return self
        objects = vars(entity).setdefault(_OBJECTS, {})
        component = objects.get(self.name)
        if component is None:
            component = objects[self.name] = EntityComponent.__new__(self.kind)
            component._owner, component._slot = entity, self.name
        elif type(component) is not self.kind:
            component.__class__ = self.kind  # the scripts were reloaded
        return component

    def __set__(self, entity: Any, values: Mapping[str, object]) -> None:
        if not hasattr(values, "items"):
            message = f"{self.name} is a component, so it takes a dict of its properties"
            raise TypeError(f"{message}, not {type(values).__name__}")
        for name in values:
            if name not in self.properties:
                raise TypeError(f"the component {self.name} has no property {name!r} here")
        for name, value in values.items():
            setattr(entity, f"{self.name}.{name}", value)


def forwarder(slot: Slot, name: str) -> Callable[..., object]:
    def forward(entity: Any, /, *arguments: object) -> object:
        return getattr(getattr(entity, slot.name), name)(*arguments)

    # The engine reads a handler's number of parameters from what it wraps.
    handler = next(vars(each)[name] for each in slot.kind.__mro__ if name in vars(each))
    count = most_arguments(handler, True)
    if isinstance(handler, (staticmethod, classmethod)):
        return lambda entity, *arguments: forward(entity, *arguments[:count])
    setattr(forward, "__wrapped__", handler)
    return forward


def teller(name: str) -> Callable[..., object]:
    return lambda entity, *arguments: callbacks.tell(entity, name, *arguments)


def load_class(loader: Loader, kind: EntityType) -> type | None:
    folder = os.path.join(loader.folder, "components")
    scripts = ((os.path.join(folder, f"{name}.py"), name) for name, _ in kind.lineage)
    source = next((each for each in scripts if os.path.isfile(each[0])), None)
    found = loader.class_in(*source, EntityComponent) if source else EntityComponent
    if found is None:
        return None
    if source or loader.role != "client":
        for method in kind.methods:
            loader.check_method(f"components/{kind.name}", found, source, method)
    if not source or source[1] != kind.name:
        found = type(kind.name, (found,), {"__module__": "cellwright"})
    for name in kind.properties:
        value = getattr(found, name, None)
        is_default = hasattr(found, name) and not hasattr(value, "__get__")
        default = value.default if isinstance(value, Member) else (value,) * is_default
        setattr(found, name, Member(name, default))
    return found


def add_slot(owner: type, slot: Slot, kind: EntityType, role: str, taken: list[str]) -> None:
    """`taken` has the owner's declared methods, which are not callbacks."""
    setattr(owner, slot.name, slot)
    declared = [method[0] for method in kind.methods]
    kept_back = (*_NOT_PASSED_ON, *taken)
    for name in dir(slot.kind):
        value = getattr(slot.kind, name)
        prefix = next((each for each in _CHANGE_PREFIXES if name.startswith(each)), "")
        if isinstance(value, Member):
            if value.default and role != "client":
                setattr(owner, f"{slot.name}.{name}", value.default[0])
        elif not callable(value):
            continue
        elif name in declared or name.removeprefix(prefix) in kind.properties:
            prefix = "" if name in declared else prefix
            qualified = f"{prefix}{slot.name}.{name.removeprefix(prefix)}"
            setattr(owner, qualified, forwarder(slot, name))
        elif name.startswith("on") and name[2:3].isupper() and name not in kept_back:
            callbacks.intercept(owner, name, teller(name))


def fit(loader: Loader, entity_type: EntityType, owner: type) -> None:
    slots = []
    taken = [method[0] for method in entity_type.methods]
    for name, kind in entity_type.components:
        if not kind.has_part:
            continue
        if kind.name not in loader.component_classes:
            loader.component_classes[kind.name] = load_class(loader, kind)
        if not isinstance(getattr(owner, name, None), (Slot, type(None))):
            message = f"{name} is a component, but the class {owner.__name__} has that name too"
            loader.report(entity_type.script or loader.folder, 0, message)
        elif found := loader.component_classes[kind.name]:
            slots.append(Slot(name, found, list(kind.properties)))
            add_slot(owner, slots[-1], kind, loader.role, taken)
    setattr(owner, callbacks.SLOTS, tuple(slots))

    last = "onForget" if loader.role == "client" else "onDestroy"
    callbacks.intercept(owner, "__init__", components.start)
    callbacks.intercept(owner, "onTimer", components.ring)
    callbacks.intercept(owner, last, lambda entity: components.stop(entity, last))
