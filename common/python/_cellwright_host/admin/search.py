"""The inspector's search. It goes through the pool in steps, so that no tick waits for it."""

import functools
import time
from collections.abc import Callable
from typing import Any

import cellwright
from cellwright.console import server

from . import entity_text

STEP_SECONDS = 0.003
MAX_MATCHES = 50  # in one step
MAX_TEXT_LENGTH = 200


def _has_name(text: str) -> Callable[[Any], bool]:
    @functools.cache  # most entities have the same few names
    def holds(*names: object) -> bool:
        return any(isinstance(each, str) and text in each[:MAX_TEXT_LENGTH].casefold()
                   for each in names)

    standing = server.listener.standing
    return lambda entity: holds(entity.className, entity.classname, entity.targetname,
                                standing(entity.id)[2])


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
    wanted = int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0
    by_id = cellwright.entities.get(wanted) if start == 0 else None
    found = [] if by_id is None else [by_id]
    following: int | None = start
    end = time.thread_time() + STEP_SECONDS
    while following is not None and len(found) < MAX_MATCHES and time.thread_time() < end:
        ids, following = server.listener.idsFrom(following)
        for id in ids:
            try:
                if id != wanted and matches(entity := cellwright.entities[id]):
                    found.append(entity)
            except Exception:  # it lacks the attribute, or its script's own property raised
                continue
    return {"found": [entity_text.summary(each) for each in found[:MAX_MATCHES]], "next": following}
