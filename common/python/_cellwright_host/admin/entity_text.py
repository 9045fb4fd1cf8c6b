"""An entity as text for the inspector, cut short wherever it is large."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any

import cellwright
from cellwright.console import server, world
from cellwright.console.entity_commands import ENGINE_ATTRIBUTES
from cellwright.console.text import printable

MAX_VALUE_LENGTH = 1000
MAX_TOTAL_LENGTH = 20_000  # beyond it, values are cut to SHORT_LENGTH
SHORT_LENGTH = 60
MAX_NAME_LENGTH = 100
MAX_ROWS = 300  # in each group
MAX_DEPTH = 8
_VECTORS = cellwright.Vector2, cellwright.Vector3, cellwright.Vector4


def _pieces(value: Any, depth: int) -> Iterator[str]:
    """Lazily, so that only what is shown costs anything."""
    if isinstance(value, (str, bytes, bytearray)):
        yield repr(value[:MAX_VALUE_LENGTH])
    elif isinstance(value, float):
        yield repr(round(value, 3) if abs(value) >= 1 else float(f"{value:.4g}"))
    elif isinstance(value, _VECTORS):
        yield f"({', '.join(f'{each:z.2f}' for each in value)})"
    elif isinstance(value, cellwright.Entity):
        yield f"{value.className} {value.id}"
    elif not isinstance(value, (Mapping, Sequence, Set)):
        yield repr(value)
    elif depth == MAX_DEPTH:
        yield "..."
    else:
        pair = "()" if isinstance(value, tuple) else "[]" if isinstance(value, Sequence) else "{}"
        yield pair[0]
        for index, each in enumerate(value):
            yield ", " * bool(index)
            yield from _pieces(each, depth + 1)
            if isinstance(value, Mapping):
                yield ": "
                yield from _pieces(value[each], depth + 1)
        yield pair[1]


def read(entity: Any, name: str) -> Any:
    """A component's member is named "slot.member"."""
    for part in name.split("."):
        entity = getattr(entity, part)
    return entity


def _show(entity: Any, name: str, length: int) -> str:
    text = ""
    try:
        for piece in _pieces(read(entity, name), 0):
            text += piece
            if len(text) > length:
                break
    except Exception as error:  # a script's own property, converter or repr
        text = f"<{type(error).__name__}: {error}>"
    return printable(text[:length]) + "…" * (len(text) > length)


def groups(entity: Any) -> list[tuple[str, list[tuple[str, str]]]]:
    attributes = [name for name in islice(vars(entity), MAX_ROWS + 1)
                  if isinstance(name, str) and name.isidentifier()]
    names: dict[str, Iterable[str]] = {
        "Properties": world.property_names(entity),
        "Script attributes": [name for name in attributes if name[0] != "_"],
        "Engine": ENGINE_ATTRIBUTES,
        "Private attributes": [name for name in attributes if name[0] == "_"]}
    found, total = [], 0
    for title, members in names.items():
        rows: list[tuple[str, str]] = []
        for name in members:
            if len(rows) == MAX_ROWS:
                rows.append(("…", "ent_info, in the console, shows the rest"))
                break
            length = MAX_VALUE_LENGTH if total < MAX_TOTAL_LENGTH else SHORT_LENGTH
            rows.append((name[:MAX_NAME_LENGTH], _show(entity, name, length)))
            total += len(rows[-1][1])
        found += [(title, rows)] if rows else []
    return found


def summary(entity: Any) -> dict[str, Any]:
    is_ghost, is_awake, login = server.listener.standing(entity.id)
    name = getattr(entity, "targetname", "") if login is None else login
    x, _, z = entity.position
    return {"id": entity.id, "type": entity.className, "space": entity.spaceID, "x": x, "z": z,
            "name": printable(name[:MAX_NAME_LENGTH]) if isinstance(name, str) else "",
            "isGhost": is_ghost, "isAwake": is_awake, "hasClient": login is not None}
