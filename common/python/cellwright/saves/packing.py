"""The script's part of an entity, as data that JSON can hold.

None, bools, floats, strings and small integers stand for themselves. All else is a list that starts
with a tag. What can be changed has a number too, by which later mentions refer to it, so that what
was shared, or held itself, still is and does.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from enum import Enum, Flag
from functools import partial
from random import Random
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from _cellwright_core import Vector2, Vector3, Vector4, _tasksByOwner

from ..components import EntityComponent
from ..gameplay.calls import CallId, Space, describe
from ..gameplay.names import GROUPS
from ..gameplay.state import engine, state
from .naming import Names

Entity = Any
Node = Any

MAX_DEPTH = 100
MAX_NODES = 20_000_000  # for one attribute
COMPONENTS = "@components"
_PLAIN = frozenset({type(None), bool, float, str})
_LARGEST_PLAIN_INT = 2**64


class Unpackable(Exception):
    """Says what cannot be packed."""


def calls_of(entities: Iterable[Entity], space: int | None) -> dict[Entity, list[Any]]:
    """The delayed calls that belong to each of them, and under None those of the space itself.

    A call without an owner belongs to the space that it, or an entity that it is given, is in.
    """
    members = set(entities)
    found: dict[Entity, list[Any]] = {}

    def is_of_space(each: object) -> bool:
        if isinstance(each, Space):
            return each.id == space
        return isinstance(each, engine.Entity) and each in members

    for alarm in state.alarms:
        _, number, owner, function, arguments = alarm
        if owner is None:
            mentioned = (getattr(function, "__self__", None), *arguments)
            belongs = space is not None and any(map(is_of_space, mentioned))
        else:
            belongs = owner in members
        if belongs and number in state.pending_alarms:
            found.setdefault(owner, []).append(alarm)
    return found


class Packer:
    """Packs some entities together. One Unpacker must take all that it gives, in the same order.

    What cannot be packed is left out, with a line in `warnings`. With `carry`, it is passed to that
    instead, which returns a number for the Unpacker's `fetch`; the warning stays. `shared`
    is what the Unpacker has by other means, so that mentions of it only refer to it.
    """

    def __init__(
        self,
        entities: list[Entity],
        space: int | None = None,
        carry: Callable[[object], int] | None = None,
        names: Names | None = None,
        shared: Iterable[object] = (),
    ) -> None:
        self.warnings: list[str] = []
        self.mentioned: set[Entity] = set()
        self._carry = carry
        self._names = names or Names()
        self._numbered = list(shared)  # which keeps their ids from being used again
        self._numbers = {id(each): number for number, each in enumerate(self._numbered)}
        self._budget = 0
        self._calls = calls_of(entities, space) if entities or space else {}
        self._groups: dict[Entity, list[tuple[object, int]]] = {each: [] for each in entities}
        spaces = {each.spaceID for each in entities}
        for (group_space, group), members in state.groups.items() if entities else ():
            for rank, member in enumerate(members.values() if group_space in spaces else ()):
                if member in self._groups and member.spaceID == group_space:
                    self._groups[member].append((group, rank))

    def entity(self, entity: Entity) -> dict[str, Any]:
        for task in _tasksByOwner.get(id(entity), ()):
            self.warnings.append(f"{task._describe()} cannot be saved: it is waiting at an `await`")
        record = {
            "attributes": self._attributes(entity, entity, ""),
            "components": {
                slot: self._attributes(entity, component, f"{slot}.")
                for slot, component in getattr(entity, "__dict__", {}).get(COMPONENTS, {}).items()
            },
            "think": self._each(entity, "its think", filter(None, [engine._thinkerOf(entity)])),
            "calls": self._delayed_calls(entity),
            "groups": self._each(entity, "a group", self._groups[entity]),
        }
        return {name: part for name, part in record.items() if part}

    def space(self) -> dict[str, Any]:
        return {"calls": self._delayed_calls(None)}

    def value(self, value: object) -> Node:
        """Raises Unpackable."""
        count, self._budget = len(self._numbered), MAX_NODES
        try:
            return self._pack(value, 0)
        except (Unpackable, RecursionError) as error:
            while len(self._numbered) > count:
                del self._numbers[id(self._numbered.pop())]
            raise Unpackable(str(error)) from None

    def _attributes(self, entity: Entity, holder: object, prefix: str) -> dict[str, Node]:
        packed = {}
        for name, value in self.state_of(holder).items():
            if type(value) in _PLAIN:
                packed[name] = value
            elif name not in (COMPONENTS, GROUPS):
                for node in self._each(entity, f"the attribute {prefix}{name}", (value,)):
                    packed[name] = node
        return packed

    def _delayed_calls(self, owner: Entity) -> list[Node]:
        packed = []
        for due, number, _, function, arguments in self._calls.get(owner, ()):
            what = f"the delayed call of {getattr(function, '__name__', 'a function')}"
            packed += [[number, due, n] for n in self._each(owner, what, [(function, arguments)])]
        return packed

    def _each(self, owner: Entity, what: str, values: Iterable[object]) -> list[Node]:
        nodes = []
        for value in values:
            try:
                nodes.append(self.value(value))
            except Unpackable as error:
                whose = "the space" if owner is None else describe(owner)
                self.warnings.append(f"{whose}: {what} cannot be saved: {error}")
                if self._carry:
                    nodes.append(["carried", self._carry(value)])
        return nodes

    def state_of(self, holder: object) -> dict[str, Any]:
        return dict(getattr(holder, "__dict__", ())) | self.slots_of(holder)

    def slots_of(self, holder: object) -> dict[str, Any]:
        attributes = {}
        for name, slot in self._names.slots_of(type(holder)).items():
            try:
                attributes[name] = slot.__get__(holder)
            except AttributeError:
                pass  # it was never set
        return attributes

    def _all(self, values: Iterable[Any], depth: int) -> list[Node]:
        nodes = [each if type(each) in _PLAIN else self._pack(each, depth + 1) for each in values]
        self._budget -= len(nodes)
        if self._budget < 0:
            raise Unpackable(f"it has more than {MAX_NODES} parts")
        return nodes

    def _pairs(self, mapping: Any, depth: int) -> list[Node]:
        return self._all([each for pair in mapping.items() for each in pair], depth)

    def _pack(self, value: Any, depth: int) -> Node:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is int:
            return value if abs(value) < _LARGEST_PLAIN_INT else ["int", hex(value)]
        if depth > MAX_DEPTH:
            raise Unpackable(f"it is nested more than {MAX_DEPTH} deep")
        if (number := self._numbers.get(id(value))) is not None:
            return ["same", number]
        if kind is tuple or kind is frozenset:
            return [kind.__name__, self._all(value, depth)]
        if isinstance(value, engine.Entity):
            self.mentioned.add(value)
            return ["entity", value.id]
        return self._pack_fixed(value, depth) or self._pack_changeable(value, depth)

    def _pack_fixed(self, value: Any, depth: int) -> Node:
        kind = type(value)
        if kind is bytes:
            return ["bytes", value.hex()]
        if kind is CallId:
            return ["call", int(value)]
        if kind is Space:
            return ["space"]
        if kind is range:
            return ["range", self._all((value.start, value.stop, value.step), depth)]
        if kind is getattr(engine, "Contact", None) or kind is getattr(engine, "Trace", None):
            return [kind.__name__.lower(), self._all(value, depth)]
        if kind is partial:
            return ["partial", self._all((value.func, value.args, value.keywords), depth)]
        if isinstance(value, Enum):
            key: object = value.value if isinstance(value, Flag) else value.name
            return ["enum", self._name(kind), self._pack(key, depth + 1)]
        if isinstance(value, EntityComponent):
            return ["component", self._pack(value.owner, depth), value.name]
        if kind is MethodType or (kind is BuiltinMethodType and _is_entity_method(value)):
            return self._pack_method(value, depth)
        if kind in (FunctionType, BuiltinMethodType) or isinstance(value, type):
            return ["named", self._name(value)]
        if kind is getattr(engine, "Mailbox", None):
            return ["mailbox", *engine._packMailbox(value)]
        return None

    def _name(self, named: Any) -> list[str]:
        name = self._names.name_of(named)
        if name is None:
            label = getattr(named, "__qualname__", type(named).__name__)
            if "<" in label:
                raise Unpackable(f"it holds {label}, which has no name outside its function")
            raise Unpackable(f"it holds {label}, which is not the world's own")
        return list(name)

    def _pack_method(self, method: Any, depth: int) -> Node:
        holder, name = self._pack(method.__self__, depth + 1), getattr(method, "__name__", "")
        if not name.startswith("__") and getattr(method.__self__, name, None) == method:
            return ["method", holder, name]
        return ["bound", holder, self._name(method.__func__)]  # such as one from super()

    def _pack_changeable(self, value: Any, depth: int) -> Node:
        kind = type(value)
        number = self._numbers[id(value)] = len(self._numbered)
        self._numbered.append(value)
        if kind in (Vector2, Vector3, Vector4):
            return ["vector", number, list(value)]
        if kind is bytearray:
            return ["bytearray", number, value.hex()]
        container = self._names.container_of(kind)
        # A property's list or dict is saved as a copy.
        is_tracked = kind.__module__ in ("cellwright", "_cellwright_core")
        if container in (list, dict) and (kind is container or is_tracked):
            return [container.__name__, number, self._contents(value, container, depth)]
        if container is None or not self._names.name_of(kind):
            raise Unpackable(f"it holds a {kind.__qualname__}")
        contents = self._contents(value, container, depth)
        attributes = self._pairs(self.state_of(value), depth)
        return ["object", number, self._name(kind), contents, attributes]

    def _contents(self, value: Any, container: type, depth: int) -> list[Node]:
        if container is object:
            return []
        if container is Random:
            return self._all(Random.getstate(value), depth)
        if container is deque:
            return self._all((value.maxlen, *value), depth)
        if container is defaultdict:
            return self._all([value.default_factory], depth) + self._pairs(value, depth)
        return self._pairs(value, depth) if issubclass(container, dict) else self._all(value, depth)


def _is_entity_method(method: Any) -> bool:
    return isinstance(method.__self__, engine.Entity) and not method.__name__.startswith("__")
