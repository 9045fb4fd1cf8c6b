"""KBEngine's client and bots."""

from __future__ import annotations

import math

import cellwright
from cellwright import callbacks, components

from . import entry
from .common import EntityMixin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _cellwright_host.loader import EntityType

__all__ = ["Entity", "component", "findEntity", "getSpaceData"]

_Native: Any = cellwright.Entity

component = "client"
findEntity = cellwright.entity


def getSpaceData(key: str) -> str:
    return str(cellwright.spaceData().get(key, ""))


def _is_player(entity: Entity) -> bool:
    """Scripts often have an `isPlayer` of their own."""
    return bool(_Native.isPlayer.__get__(entity))


class ClientApp:
    """One connection. What it tells is true of the one whose code is running."""

    entities = cellwright.entities
    player = staticmethod(cellwright.player)
    getSpaceData = staticmethod(getSpaceData)
    callback = staticmethod(cellwright.callback)
    cancelCallback = staticmethod(cellwright.cancelCallback)

    def __init__(self, number: int) -> None:
        self.id = number


_apps: dict[str, ClientApp] = {}  # by login name


class Walk:
    """Moves the player a step on each frame."""

    def __init__(self, entity: Entity, goal: Any, speed: float, stop: float, user_data: object,
                 faces: bool, climbs: bool) -> None:
        self.entity, self.goal, self.speed, self.stop = entity, goal, speed, stop
        self.user_data, self.faces, self.climbs = user_data, faces, climbs
        self.time = cellwright.time()
        self.id = self.callback = cellwright.callback(0, self.step)

    def step(self) -> None:
        entity, now = self.entity, cellwright.time()
        position, reach = entity.position, self.speed * (now - self.time)
        way = self.goal - position
        way.y *= self.climbs
        left = max(way.length - self.stop, 0)
        if left > reach:
            self.time, self.callback = now, cellwright.callback(0, self.step)
        else:
            entity._kbe_walk = None
        if left:
            entity.position = position + way * (min(left, reach) / way.length)
        if self.faces and (way.x or way.z):
            entity.yaw = math.atan2(way.x, way.z)
        callbacks.tell(entity, "onMove", self.id, self.user_data)
        if left <= reach:
            callbacks.tell(entity, "onMoveOver", self.id, self.user_data)


class Entity(_Native, EntityMixin):
    velocity = 0.0  # a speed, which scripts keep for themselves

    _kbe_walk: Walk | None = None

    @classmethod
    def _cellwright_adapt(cls, entity_type: EntityType) -> None:
        cls._kbe_set_at_start = [
            (name, facts) for name, facts in entity_type.properties.items()
            if hasattr(cls, f"set_{name}")
        ]
        callbacks.intercept(cls, "__init__", cls._kbe_start)
        callbacks.intercept(cls, "onEnterWorld", cls._kbe_enter)
        callbacks.intercept(cls, "onLeaveWorld", cls._kbe_leave)

    def _kbe_first_sets(self, of_base: bool) -> list[callbacks.Step]:
        return [
            (callbacks.call, self, f"set_{name}", getattr(self, name))
            for name, facts in self._kbe_set_at_start
            if bool(facts.is_on_base) == of_base and (facts.is_for_others or _is_player(self))
        ]

    def _kbe_start(self) -> None:
        components.start(self)
        callbacks.run_all(self._kbe_first_sets(of_base=True))

    def _kbe_enter(self) -> None:
        steps = [(callbacks.tell, self, "onEnterWorld"), *self._kbe_first_sets(of_base=False)]
        callbacks.run_all(steps + [(callbacks.tell, self, "onEnterSpace")] * _is_player(self))

    def _kbe_leave(self) -> None:
        self.cancelController("Movement")
        callbacks.tell(self, "onLeaveWorld")

    @property
    def clientapp(self) -> ClientApp:
        name = cellwright.loginName()
        return _apps.get(name) or _apps.setdefault(name, ClientApp(len(_apps) + 1))

    def isPlayer(self) -> bool:
        return _is_player(self)

    def moveToPoint(
        self, destination: Any, velocity: float, distance: float = 0, userData: object = None,
        faceMovement: bool = True, moveVertically: bool = False,
    ) -> int:
        if not (_is_player(self) and self.inWorld):
            raise RuntimeError("a client moves only its player, and only in the world")
        goal = cellwright.Vector3(destination)
        self.cancelController("Movement")
        gait = max(float(velocity), 0), float(distance), userData
        self._kbe_walk = Walk(self, goal, *gait, bool(faceMovement), bool(moveVertically))
        return int(self._kbe_walk.id)

    def cancelController(self, controllerID: int | str) -> None:
        if self._kbe_walk and controllerID in ("Movement", self._kbe_walk.id):
            cellwright.cancelCallback(self._kbe_walk.callback)
            self._kbe_walk = None


_has_started = False


def _connect() -> None:
    global _has_started
    if not _has_started:
        _has_started = True
        entry.hook("onInit", False)
    entry.hook("onConnected")


MAIN_HOOKS = {"onConnected": _connect}
