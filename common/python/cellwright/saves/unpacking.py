"""Giving entities back what packing.py made of their scripts' state.

Damaged data raises some Exception. No constructor runs, and nothing is imported or evaluated.
"""

from __future__ import annotations

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, Flag
from functools import partial
from heapq import heapify
from math import isfinite
from random import Random
from types import FunctionType, MethodDescriptorType, MethodType
from typing import Any

from _cellwright_core import Vector2, Vector3, Vector4, _report
from _cellwright_host.loader import unbound

from ..components import EntityComponent
from ..gameplay import calls, names, targets
from ..gameplay.state import engine, state
from .naming import Missing, Names
from .packing import MAX_DEPTH, Entity, Node

_VECTORS = {2: Vector2, 3: Vector3, 4: Vector4}
_MAX_CALL_ID = 2**62


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is malformed")


def _pairs(items: list[Any]) -> Iterator[tuple[Any, Any]]:
    return zip(items[::2], items[1::2], strict=True)


def checked_call_id(number: Any) -> int:
    _require(type(number) is int and 0 <= number < _MAX_CALL_ID, "a delayed call's id")
    return int(number)


class Unpacker:
    """`entity` and `space` only fill objects, which need not be live yet; `finish` starts them.

    `resolve` gives the entity that had an id, `mailbox` makes one from an id and an address, and
    `call_ids` gives the id that a delayed call has here. What the scripts no longer have is left
    out, with a line in `warnings`.
    """

    def __init__(
        self,
        resolve: Callable[[int], Entity],
        mailbox: Callable[[int, int], object],
        call_ids: Callable[[int], int] = int,
        fetch: Callable[[int], object] | None = None,
        names: Names | None = None,
        shared: Iterable[object] = (),
    ) -> None:
        self.warnings: list[str] = []
        self._resolve, self._mailbox, self._fetch = resolve, mailbox, fetch
        self._call_ids = call_ids
        self._names = names or Names()
        self._space = calls.Space(0)
        self._numbered: dict[int, Any] = dict(enumerate(shared))
        self._holders: list[Any] = []  # all that may have clockAttributes
        self._thinkers: list[tuple[Entity, Any]] = []
        self._alarms: dict[int, tuple[float, Entity, Any, tuple[Any, ...]]] = {}
        self._groups: list[tuple[int, object, Entity]] = []

    def entity(self, entity: Entity, record: dict[str, Any]) -> None:
        whose = f"{type(entity).__name__} {entity.id}"
        self._attributes(whose, entity, record.get("attributes", {}), "")
        for slot, attributes in record.get("components", {}).items():
            for component in self._each(whose, slot, [["component", entity, slot]]):
                self._attributes(whose, component, attributes, f"{slot}.")
        for thinker in self._each(whose, "its think", record.get("think", ())):
            _require(callable(thinker), "a think")
            self._thinkers.append((entity, thinker))
        self._delayed_calls(whose, entity, record)
        for group, rank in self._each(whose, "a group", record.get("groups", ())):
            hash(group)
            self._groups.append((int(rank), group, entity))

    def space(self, record: dict[str, Any]) -> None:
        self._delayed_calls("the space", None, record)

    def finish(self, space: int, shift: float) -> None:
        """The entities are now live in this space, and their times are this much later."""
        self._space.id = space
        for entity, thinker in self._thinkers:
            engine._setThinker(entity, thinker)
        for _, group, entity in sorted(self._groups, key=lambda each: each[0]):
            names.join(entity, group)
        for number, (due, owner, function, arguments) in self._alarms.items():
            state.alarms.append((due + shift, number, owner, function, arguments))
        heapify(state.alarms)
        state.pending_alarms.update(self._alarms)
        state.last_alarm = max([state.last_alarm, *self._alarms])
        calls.sweep()
        calls.file_all()
        targets.count_delayed()
        for holder in self._holders if shift else ():
            self._shift_clocks(holder, shift)

    def _shift_clocks(self, holder: Any, shift: float) -> None:
        def shifted(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: shifted(each) for key, each in value.items()}
            return value + shift if type(value) in (int, float) else value

        declared = (vars(base).get("clockAttributes", ()) for base in type(holder).__mro__)
        try:
            for name in {n for each in declared for n in ([each] if type(each) is str else each)}:
                if (value := getattr(holder, name, None)) is not None:
                    setattr(holder, name, shifted(value))
        except Exception as error:
            _report(error, f"{type(holder).__name__}: clockAttributes")

    def _attributes(self, whose: str, holder: Any, nodes: dict[str, Node], prefix: str) -> None:
        self._holders.append(holder)
        for name, node in nodes.items():
            if type(node) is not list:
                self.store(holder, name, node)
                continue
            for value in self._each(whose, f"the attribute {prefix}{name}", (node,)):
                self.store(holder, name, value)

    def store(self, holder: Any, name: str, value: object) -> None:
        if slot := self._names.slots_of(type(holder)).get(name):
            slot.__set__(holder, value)
        elif type(holder).__dictoffset__:
            vars(holder)[name] = value

    def _delayed_calls(self, whose: str, owner: Entity, record: dict[str, Any]) -> None:
        for number, due, node in record.get("calls", ()):
            for function, arguments in self._each(whose, "a delayed call", (node,)):
                is_call = callable(function) and type(arguments) is tuple
                _require(is_call and isfinite(due), "a delayed call")
                number = self._call_ids(checked_call_id(number))
                self._alarms[number] = float(due), owner, function, arguments

    def value(self, node: Node) -> Any:
        """Raises Missing."""
        count = len(self._numbered)
        try:
            return self._unpack(node, 0)
        except Missing:
            while len(self._numbered) > count:
                self._numbered.popitem()
            raise

    def _each(self, whose: str, what: str, nodes: Any) -> list[Any]:
        values = []
        for node in nodes:
            try:
                values.append(self.value(node))
            except Missing as error:
                self.warnings.append(f"{whose}: {what} is left out: {error}")
        return values

    def _unpack(self, node: Node, depth: int) -> Any:
        if type(node) is not list:
            _require(type(node) is not dict, "a value")
            return node
        _require(depth <= MAX_DEPTH + 2, "a value's nesting")
        return _READERS[node[0]](self, depth + 1, *node[1:])

    def _all(self, nodes: list[Node], depth: int) -> list[Any]:
        _require(type(nodes) is list, "a container")
        return [self._unpack(each, depth) for each in nodes]

    def _number(self, number: int, value: Any) -> Any:
        self._numbered[number] = value
        return value

    def _same(self, depth: int, number: int) -> Any:
        if number not in self._numbered:
            raise Missing("it shares a part with something else that was")
        return self._numbered[number]

    def _list(self, depth: int, number: int, items: list[Node]) -> Any:
        value = self._number(number, [])
        value += self._all(items, depth)
        return value

    def _dict(self, depth: int, number: int, items: list[Node]) -> Any:
        value = self._number(number, {})
        value.update(_pairs(self._all(items, depth)))
        return value

    def _enum(self, depth: int, name: list[str], node: Node) -> Any:
        kind, key = self._names.find(*name), self._unpack(node, depth)
        try:
            if isinstance(kind, type) and issubclass(kind, Enum):
                return kind(key) if issubclass(kind, Flag) else kind[key]
        except (KeyError, ValueError):
            pass
        raise Missing(f"the scripts have no {name[1]}.{key}")

    def _component(self, depth: int, owner: Node, slot: str) -> Any:
        entity = self._unpack(owner, depth)
        for each in getattr(type(entity), "@slots", ()):
            component = each.__get__(entity)
            if isinstance(component, EntityComponent) and component.name == slot:
                return component
        raise Missing(f"{type(entity).__name__} has no component {slot}")

    def _method(self, depth: int, node: Node, name: str) -> Any:
        holder = self._unpack(node, depth)
        kind = holder if isinstance(holder, type) else type(holder)
        found: Any = None if name.startswith("__") else unbound(kind, name)
        is_native = isinstance(found, MethodDescriptorType) and isinstance(holder, engine.Entity)
        if isinstance(found, classmethod):
            return found.__get__(None, kind)
        if not is_native and not isinstance(found, FunctionType):
            raise Missing(f"{kind.__name__} has no method {name}")
        return found.__get__(holder)

    def _partial(self, depth: int, nodes: list[Node]) -> Any:
        function, arguments, keywords = self._all(nodes, depth)
        _require(type(arguments) is tuple and type(keywords) is dict, "a partial")
        return partial(function, *arguments, **keywords)

    def _carried(self, depth: int, number: int) -> Any:
        if not self._fetch:
            raise Missing("it was carried by reference")
        return self._fetch(number)

    def _object(
        self, depth: int, number: int, name: list[str], contents: list[Node], attributes: list[Node]
    ) -> Any:
        kind = self._names.find(*name)
        container: Any = self._names.container_of(kind) if isinstance(kind, type) else None
        if container is None or (container is object and contents):
            raise Missing(f"{name[1]} is no longer the kind of class that it was")
        if container is tuple:
            value = self._number(number, tuple.__new__(kind, self._all(contents, depth)))
        else:
            value = self._number(number, container.__new__(kind))
        items = [] if container is tuple else self._all(contents, depth)
        for attribute, each in _pairs(self._all(attributes, depth)):
            self.store(value, attribute, each)
        _fill(value, container, items)
        self._holders.append(value)
        return value


def _fill(value: Any, container: Any, items: list[Any]) -> None:
    if container is Random:
        Random.setstate(value, tuple(items))
    elif container is deque:
        deque.__init__(value, items[1:], items[0])
    elif container is defaultdict:
        defaultdict.__init__(value, items[0], _pairs(items[1:]))
    elif issubclass(container, dict):
        store = OrderedDict.__setitem__ if container is OrderedDict else dict.__setitem__
        for key, each in _pairs(items):
            store(value, key, each)
    elif container in (list, set):
        container.__init__(value, items)


_READERS: dict[str, Callable[..., Any]] = {
    "bound": lambda self, depth, holder, name: MethodType(
        self._names.find(*name), self._unpack(holder, depth)
    ),
    "bytearray": lambda self, depth, number, text: self._number(number, bytearray.fromhex(text)),
    "bytes": lambda self, depth, text: bytes.fromhex(text),
    "call": lambda self, depth, number: calls.CallId(self._call_ids(checked_call_id(number))),
    "carried": Unpacker._carried,
    "component": Unpacker._component,
    "contact": lambda self, depth, items: engine.Contact(self._all(items, depth)),
    "dict": Unpacker._dict,
    "entity": lambda self, depth, number: self._resolve(number),
    "enum": Unpacker._enum,
    "frozenset": lambda self, depth, items: frozenset(self._all(items, depth)),
    "int": lambda self, depth, text: int(text, 16),
    "list": Unpacker._list,
    "mailbox": lambda self, depth, number, address: self._mailbox(number, address),
    "method": Unpacker._method,
    "named": lambda self, depth, name: self._names.find(*name),
    "object": Unpacker._object,
    "partial": Unpacker._partial,
    "range": lambda self, depth, items: range(*self._all(items, depth)),
    "same": Unpacker._same,
    "space": lambda self, depth: self._space,
    "trace": lambda self, depth, items: engine.Trace(self._all(items, depth)),
    "tuple": lambda self, depth, items: tuple(self._all(items, depth)),
    "vector": lambda self, depth, number, items: self._number(number, _VECTORS[len(items)](*items)),
}
