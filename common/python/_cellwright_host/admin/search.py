"""The inspector's search. It goes through the pool in steps, so that no tick waits for it."""

from collections.abc import Callable
from typing import Any

import cellwright
from cellwright.console import server

from . import entity_text

MAX_MATCHES = 50  # in one step
MAX_TEXT_LENGTH = 200


def _has_name(text: str) -> Callable[[Any], bool]:
    def matches(entity: Any) -> bool:
        login = server.listener.standing(entity.id)[2]
        names = entity.className, entity.classname, entity.targetname, login
        return any(isinstance(each, str) and text in each[:MAX_TEXT_LENGTH].casefold()
                   for each in names)

    return matches


def _has_value(name: str, text: str) -> Callable[[Any], bool]:
    def matches(entity: Any) -> bool:
        value = entity_text.read(entity, name)
        if isinstance(value, str):
            return text in value[:entity_text.MAX_VALUE_LENGTH].casefold()
        if isinstance(value, (int, float)):
            return text == str(value).casefold() or value == float(text)
        return False

    return matches


def step(text: str, start: int) -> dict[str, Any]:
    """`next` is the start of the next step, or None after the last."""
    text = text[:MAX_TEXT_LENGTH].strip()
    name, equals, value = (each.strip() for each in text.partition("="))
    is_pair = equals and all(each.isidentifier() for each in name.split("."))
    matches = _has_value(name, value.casefold()) if is_pair else _has_name(text.casefold())
    ids, following = server.listener.idsFrom(start)
    wanted = int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0
    by_id = cellwright.entities.get(wanted) if start == 0 else None
    found = [] if by_id is None else [entity_text.summary(by_id)]
    for id in ids:
        try:
            if id != wanted and matches(entity := cellwright.entities[id]):
                found.append(entity_text.summary(entity))
        except Exception:  # it lacks the attribute, or its script's own property raised
            continue
        if len(found) == MAX_MATCHES:
            break
    return {"found": found, "next": following}
