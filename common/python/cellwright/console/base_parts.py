"""The base's side of the commands about entities. Each of TASKS runs there, and returns a list."""

import json
from collections.abc import Callable
from typing import Any

import cellwright
from _cellwright_host import classnames

from .text import shortened


def read(entity: Any, name: str) -> object:
    """A script's own property or converter may raise."""
    value = entity
    try:
        for part in name.split("."):
            value = getattr(value, part)
        repr(value)
    except Exception as error:
        return f"<{type(error).__name__}: {error}>"
    return value


def attribute_names(entity: Any) -> list[str]:
    return [name for name in vars(entity) if str(name).isidentifier()]


def _login_name(entity: Any) -> str:
    return str(entity.loginName) if getattr(entity, "hasClient", False) else ""


def _without_cell_part(class_: str) -> list[Any]:
    kinds = {each.name for each in classnames.types if not class_ or class_ in dict(each.lineage)}
    return [each for each in cellwright.entities.values()
            if each.className in kinds and getattr(each, "cell", None) is None]


def _find(word: str) -> list[Any]:
    if word.isascii() and word.isdigit():
        return list(filter(None, [cellwright.entities.get(int(word[:20]))]))
    return [each for each in cellwright.entities.values() if word and _login_name(each) == word]


def list_entities(class_: str, limit: int) -> list[tuple[str, int, list[tuple[int, str]]]]:
    """For each type: its name, how many there are, and the first ones' ids and login names."""
    by_type: dict[str, list[Any]] = {}
    for each in _without_cell_part(class_):
        by_type.setdefault(each.className, []).append(each)
    return [(kind, len(found), [(each.id, _login_name(each)) for each in found[:limit]])
            for kind, found in by_type.items()]


def _portable(value: object) -> object:
    is_plain = value is None or isinstance(value, (bool, int, float))
    return value if is_plain else shortened(value if isinstance(value, str) else repr(value))


def describe(word: str) -> list[tuple[int, str, str, str]]:
    """Its id, type and login name, and as JSON each member's name, value and repr."""
    descriptions = []
    for entity in _find(word):
        [kind] = (each for each in classnames.types if each.name == entity.className)
        names = [name for name, each in kind.properties.items() if each.is_on_base]
        values = {name: read(entity, name) for name in names + attribute_names(entity)}
        members = [(name, _portable(each), shortened(repr(each))) for name, each in values.items()]
        descriptions.append((entity.id, entity.className, _login_name(entity), json.dumps(members)))
    return descriptions


def remove(word: str) -> list[tuple[int, str, str]]:
    """Its id, type and login name. One that has a login name is spared."""
    removed = []
    for entity in _find(word):
        removed.append((entity.id, entity.className, _login_name(entity)))
        if not _login_name(entity):
            entity.destroy()
    return removed


def kill(class_: str) -> list[int]:
    """How many it destroyed."""
    count = 0
    for each in _without_cell_part(class_):
        if not each.isDestroyed and not _login_name(each):
            each.destroy()
            count += 1
    return [count]


TASKS: tuple[Callable[..., object], ...] = list_entities, describe, remove, kill
