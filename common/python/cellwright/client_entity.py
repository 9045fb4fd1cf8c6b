"""The parts of a client's Entity that are written in Python: models, filters and traps."""

from __future__ import annotations

import cellwright

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TRAP_SECONDS = 0.1


class AvatarFilter:
    """Shows an entity between the poses that the server sent, as is done without a filter."""


class PlayerAvatarFilter(AvatarFilter):
    """The player is always shown where the client has put it."""


class DumbFilter:
    """Shows an entity at its newest pose."""


class Filter:
    def __get__(self, entity: Any, owner: type | None = None) -> Any:
        return self if entity is None else vars(entity).get("filter")

    def __set__(self, entity: Any, value: object) -> None:
        vars(entity)["filter"] = value
        entity.isInterpolated = not isinstance(value, DumbFilter)


class Models:
    """A list, made when it is first read."""

    def __get__(self, entity: Any, owner: type | None = None) -> Any:
        return self if entity is None else vars(entity).setdefault("models", [])


def addModel(entity: Any, model: object) -> None:
    if any(each is model for each in entity.models):
        raise ValueError("the entity has this model already")
    entity.models.append(model)


def delModel(entity: Any, model: object) -> None:
    if model not in entity.models:
        raise ValueError("the entity does not have this model")
    entity.models.remove(model)


class Trap:
    def __init__(self, entity: Any, radius: float, handler: Callable[[list[Any]], object]) -> None:
        self.entity, self.radius, self.handler = entity, radius, handler
        self.inside: list[Any] = []
        self.id: int = cellwright.callback(0, self.look)
        self.callback = self.id

    def look(self) -> None:
        if self.entity.isDestroyed:
            return
        self.callback = cellwright.callback(TRAP_SECONDS, self.look)
        centre = self.entity.position
        others = cellwright.entities.values() if self.entity.inWorld else ()
        inside = [each for each in others
                  if each is not self.entity and centre.flatDistTo(each.position) <= self.radius]
        if set(inside) != set(self.inside):
            self.inside = inside
            self.handler(inside[:])


def addTrap(entity: Any, radius: float, handler: Callable[[list[Any]], object]) -> int:
    """Calls `handler` with the entities within `radius` whenever one comes or goes."""
    if not callable(handler):
        raise TypeError(f"addTrap needs a function, not {type(handler).__name__}")
    trap = Trap(entity, float(radius), handler)
    vars(entity).setdefault("@traps", {})[trap.id] = trap
    return trap.id


def delTrap(entity: Any, trapID: int) -> None:
    if (trap := vars(entity).get("@traps", {}).pop(trapID, None)) is None:
        raise ValueError(f"the entity has no trap {trapID!r}")
    cellwright.cancelCallback(trap.callback)


def install() -> None:
    cellwright.Entity.filter, cellwright.Entity.models = Filter(), Models()
    for method in addModel, delModel, addTrap, delTrap:
        setattr(cellwright.Entity, method.__name__, method)
    for kind in AvatarFilter, PlayerAvatarFilter, DumbFilter:
        setattr(cellwright, kind.__name__, kind)
        cellwright.__all__.append(kind.__name__)
