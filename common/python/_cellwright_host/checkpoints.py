"""A base entity's script state, for the base that may inherit it: see server/base_script/commons.c.

It is JSON: a list of [a component's slot or None, a name, a node]. The numbers 0, 1 and 2 name the
entity's `cellData`, `loginName` and `loginData`.
"""

from __future__ import annotations

import json
from typing import Any

from cellwright.saves.naming import Missing, Names
from cellwright.saves.packing import COMPONENTS, Packer, Unpackable
from cellwright.saves.unpacking import Unpacker

from . import role

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_names: list[Names] = []
_warned: set[tuple[str, str]] = set()


def forget_classes() -> None:
    _names.clear()


def _known_names() -> Names:
    if not _names or _names[0].is_outdated():
        _names[:] = [Names()]
    return _names[0]


def pack(entity: Any, built_in: tuple[Any, ...]) -> tuple[bytes, str | None]:
    """The bytes, and a warning about the first attribute of its class to be left out."""
    packer = Packer([], names=_known_names())
    own = packer.state_of(entity)
    items: list[tuple[str | None, Any, Any]] = [(None, *each) for each in enumerate(built_in)]
    for slot, component in own.pop(COMPONENTS, {}).items():
        items += [(slot, *each) for each in packer.state_of(component).items()]
    items += [(None, *each) for each in own.items()]
    records, warning = [], None
    for slot, name, value in items:
        try:
            records.append((slot, name, packer.value(value)))
        except Unpackable as error:
            what = "cellData" if name == 0 else f"the attribute {slot + '.' if slot else ''}{name}"
            if warning is None and (entity.className, what) not in _warned:
                _warned.add((entity.className, what))
                whose = f"{entity.className} {entity.id}"
                warning = f"{whose}: {what} cannot move to another base: {error}"
    return _encode(records).encode(), warning


def unpack(entity: Any, packed: bytes) -> tuple[Any, ...]:
    """Leaves out what the scripts no longer have."""
    engine: Any = role.native
    unpacker = Unpacker(engine.entities.get, engine._makeMailbox, names=_known_names())
    built_in = [None, None, None]
    for slot, name, node in json.loads(packed):
        try:
            value = unpacker.value(node)
        except Missing:
            continue
        if isinstance(name, int):
            built_in[name] = value
        else:
            unpacker.store(entity if slot is None else getattr(entity, slot), name, value)
    return tuple(built_in)
