"""Looking up players, classes and entities by what an operator types."""

from typing import Any

import cellwright
from _cellwright_host import classnames, role

from .commands import CommandError
from .text import suggestion


def players() -> dict[str, Any]:
    """By login name."""
    return {each.loginName: each for each in cellwright.entities.values() if each.client}


def players_of_cluster() -> list[tuple[str, int, str]] | None:
    """The name, id and type of each, on whichever cell. None outside a cluster."""
    engine: Any = role.native
    listed: list[tuple[str, int, str]] | None = engine._listPlayers()
    return listed


def find_player(name: str) -> Any:
    everyone = players()
    if name not in everyone and any(each[0] == name for each in players_of_cluster() or ()):
        raise CommandError(f"{name!r} is logged in, but is not on this cell")
    if name not in everyone:
        raise CommandError(f"no player is called {name!r}{suggestion(name, everyone)}")
    return everyone[name]


def find_entity(word: str) -> Any:
    """By id, or by a player's name."""
    if not (word.isascii() and word.isdigit()):
        return find_player(word)
    entity = cellwright.entities.get(int(word[:20]))
    if entity is None:
        raise CommandError(f"there is no entity {word}")
    return entity


def _cell_types() -> list[Any]:
    return [each for each in classnames.types if each.has_part]


def _classnames_of(kind: Any) -> list[str]:
    return [*kind.classnames, *classnames.declared_by.get(kind.name, ())]


def class_names() -> list[str]:
    """Types, their parents and their level classnames."""
    names = {name for each in _cell_types() for name, _ in each.lineage}
    return sorted(names.union(*map(_classnames_of, _cell_types())))


def match_class(word: str) -> str | None:
    names = class_names()
    if word in names:
        return word
    return next((each for each in names if each.lower() == word.lower()), None)


def find_class(word: str) -> str:
    if name := match_class(word):
        return name
    raise CommandError(f"there is no class {word!r}{suggestion(word, class_names())}")


def entities_of(name: str) -> list[Any]:
    """Those of a type and its subtypes, or those with a level classname."""
    kinds = {each.name for each in _cell_types() if name in dict(each.lineage)}
    if kinds:
        return [each for each in cellwright.entities.values() if each.className in kinds]
    kinds = {each.name for each in _cell_types() if name in _classnames_of(each)}
    return [each for each in cellwright.entities.values()
            if each.className in kinds and str(each.classname).lower() == name.lower()]


def property_names(entity: Any) -> list[str]:
    [kind] = (each for each in classnames.types if each.name == entity.className)
    return [name for name, each in kind.properties.items() if not each.is_on_base]
