"""The index of `targetname`s, and of other groups within a space.

Nothing tells it of an entity's end, so a look-up checks what it finds, and a sweep now and then
drops the rest. In a cluster an entity carries a list of its groups, and every cell has a ghost of
it.
"""

from __future__ import annotations

from ..borders import forward
from .state import engine, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .state import Entity

DEFAULT_SPACE = 1
LEAST_JOINS_BETWEEN_SWEEPS = 8
GROUPS = "@groups"  # an entity's attribute: when it joined each

_joins = 0


def _is_member(entity: Entity, space: int, group: object) -> bool:
    if not entity.isInReach or entity.spaceID != space:
        return False
    return not isinstance(group, str) or str(entity.targetname).lower() == group


def members(space: int, group: object) -> list[Entity]:
    """In the order in which they joined."""
    if not state.is_clustered:
        return _members_here(space, group)
    found = set(_members_here(space, group))
    for cell in engine._cellsInView():
        found.update(engine._visit(cell, _members_here, space, group))

    def rank(entity: Entity) -> tuple[Any, ...]:
        return getattr(entity, "__dict__", {}).get(GROUPS, {}).get(group, ()), entity.id

    return sorted(found, key=rank)


def _members_here(space: int, group: object) -> list[Entity]:
    known = state.groups.get((space, group))
    if not known:
        return []
    found = [entity for entity in known.values() if _is_member(entity, space, group)]
    if not found:
        del state.groups[space, group]
    elif len(found) < len(known):
        state.groups[space, group] = {entity.id: entity for entity in found}
    return found


def join(entity: Entity, group: object) -> None:
    """A group that is a string is a `targetname`, so others should be tuples."""
    if state.is_clustered:
        if engine._isElsewhere(entity):
            forward(join, entity, group)
            return
        _enlist(entity, group)
    _join_here(entity, group)


def _enlist(entity: Entity, group: object) -> None:
    global _joins
    groups = getattr(entity, "__dict__", {}).setdefault(GROUPS, {})
    if group not in groups:
        for former in [each for each in groups if isinstance(each, str) and isinstance(group, str)]:
            del groups[former]
        _joins += 1
        groups[group] = engine.time(), _joins
    engine._pin(entity)


def regroup(entity: Entity) -> None:
    """For one that has come from another cell, or a ghost."""
    for group in list(getattr(entity, "__dict__", {}).get(GROUPS, ())):
        _join_here(entity, group)


def _join_here(entity: Entity, group: object) -> None:
    state.joins_until_sweep -= 1
    if state.joins_until_sweep < 0:
        count = sum(len(_members_here(*key)) for key in list(state.groups))
        state.joins_until_sweep = max(count, LEAST_JOINS_BETWEEN_SWEEPS)
    state.groups.setdefault((entity.spaceID, group), {})[entity.id] = entity


def index(entity: Entity) -> None:
    name = None if entity.isDestroyed else entity.targetname
    if name:
        join(entity, str(name).lower())


def named(name: str, space: int | None = None) -> list[Entity]:
    """The entities with this `targetname`, in any case."""
    if not name:
        return []
    return members(DEFAULT_SPACE if space is None else space, str(name).lower())


class Attribute:
    """A plain attribute with a default, which `spawn` accepts as a keyword."""

    def __init__(self, name: str, default: object) -> None:
        self.name = name
        self.default = default

    def __get__(self, entity: Entity, owner: type | None = None) -> Any:
        return self if entity is None else entity.__dict__.get(self.name, self.default)

    def __set__(self, entity: Entity, value: object) -> None:
        entity.__dict__[self.name] = value

    def __delete__(self, entity: Entity) -> None:
        entity.__dict__.pop(self.name, None)


class IndexedName:
    """Keeps the index up to date with a `targetname`, whether that is ours or a property."""

    def __init__(self, store: Any) -> None:
        self.store = store

    def __get__(self, entity: Entity, owner: type | None = None) -> Any:
        return self if entity is None else self.store.__get__(entity, owner)

    def __set__(self, entity: Entity, value: object) -> None:
        self.store.__set__(entity, value)
        index(entity)


def fit(kind: Any) -> bool:
    """Indexes a class's own `targetname`. Returns whether it has one."""
    own = kind.targetname
    if own is engine.Entity.targetname:
        return False
    if not isinstance(own, IndexedName):
        store = own if hasattr(own, "__set__") else Attribute("targetname", own)
        kind.targetname = IndexedName(store)
    return True
