"""What server/script/luggage.c cannot pack by itself, such as instances of a world's classes.

It is JSON: a list of [a component's slot or None, a key, a node]. What is left out has no node.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from ..gameplay.state import engine
from ..saves.naming import Missing, Names
from ..saves.packing import COMPONENTS, Packer, Unpackable
from ..saves.unpacking import Unpacker

Entity = Any

GHOST, REAL, LETTER = range(3)  # as cw_journey

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_names: list[Names] = []
_warned: set[tuple[str, str]] = set()


def forget_classes() -> None:
    _names.clear()


def forget_warnings() -> None:
    _warned.clear()


def _known_names() -> Names:
    if not _names or _names[0].is_outdated():
        _names[:] = [Names()]
    return _names[0]


def warn(entity: Entity, what: str, why: object) -> None:
    """Once for each class, since what is true of one of its entities is usually true of all."""
    if (entity.className, what) not in _warned:
        _warned.add((entity.className, what))
        engine._warn(f"{entity.className} {entity.id}: {what} cannot move to another cell: {why}")


def _describe(slot: str | None, key: object, value: Any) -> str:
    if key is None:
        return "its think"
    if isinstance(key, int):
        return f"the delayed call of {getattr(value[1], '__name__', 'a function')}"
    return f"the attribute {key}" if slot is None else f"the attribute {slot}.{key}"


def _items(packer: Packer, owner: Entity, rest: dict[Any, Any]) -> Iterator[tuple[Any, Any, Any]]:
    for key, value in rest.items():
        if key != COMPONENTS:
            yield None, key, value
    if owner is not None:
        for name, value in packer.slots_of(owner).items():
            yield None, name, value
    for slot, component in rest.get(COMPONENTS, {}).items():
        for name, value in packer.state_of(component).items():
            yield slot, name, value


def pack(owner: Entity, rest: dict[Any, Any], shared: Any, journey: int) -> tuple[Any, ...]:
    """The bytes, and then the entities that they mention."""
    packer = Packer([], names=_known_names(), shared=shared or ())
    records: list[tuple[Any, ...]] = []
    for slot, key, value in _items(packer, owner, rest):
        try:
            records.append((slot, key, packer.value(value)))
        except Unpackable as error:
            if journey == LETTER:
                raise TypeError(f"this cannot be sent to another cell: {error}") from None
            if journey == REAL:
                warn(owner, _describe(slot, key, value), error)
            records.append((slot, key))
    return _encode(records).encode(), *packer.mentioned


def _unpack_value(unpacker: Unpacker, node: Any, owner: Entity, what: str) -> list[Any]:
    try:
        return [unpacker.value(node)]
    except Missing as error:
        if owner is None:
            raise
        warn(owner, what, error)
        return []


def unpack(owner: Entity, packed: Any, shared: Any, by_reference: Any, items: Any) -> None:
    names = _known_names()
    entities = {each.id: each for each in packed[1:] if each is not None}
    unpacker = Unpacker(entities.get, engine._makeMailbox, names=names, shared=shared or ())
    slots = {} if owner is None else names.slots_of(type(owner))
    kept: dict[str, set[str]] = {}
    for slot, key, *nodes in json.loads(packed[0]):
        what = f"the attribute {key}" if isinstance(key, str) else "a think or a delayed call"
        values = _unpack_value(unpacker, nodes[0], owner, what) if nodes else []
        if slot is not None and (values or by_reference is not None):
            kept.setdefault(slot, set()).add(key)
        if slot is None and key not in slots:
            if values:
                items[key] = values[0]
            elif by_reference is not None and key in by_reference:
                items[key] = by_reference[key]
        elif values and owner is not None:
            unpacker.store(owner if slot is None else getattr(owner, slot), key, values[0])
    for slot, component in getattr(owner, "__dict__", {}).get(COMPONENTS, {}).items():
        for name in getattr(component, "__dict__", {}).keys() - kept.get(slot, set()):
            del vars(component)[name]
