"""KBEngine's cellapp."""

from __future__ import annotations

import math
import os
import sys

import cellwright
from cellwright import callbacks, components
from cellwright.gameplay.state import engine, state

from .. import lacking
from . import entry
from .common import EntityMixin, getResFullPath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _cellwright_host.loader import EntityType

__all__ = [
    "Entity",
    "Space",
    "addSpaceGeometryMapping",
    "cellAppData",
    "component",
    "delSpaceData",
    "getSpaceData",
    "getSpaceGeometryMapping",
    "setSpaceData",
]

component = "cellapp"
cellAppData: dict[Any, Any] = {}

_Native: Any = cellwright.Entity
_DEFAULT_SPACE = 1
_UNWITNESSED_SECONDS = 15
_SEEKING_SECONDS = 1.5  # for an entity on another cell; less than a task may hold its own back
_SLOWEST = 1e-6
_TIMER_TAG = "@kbengine"

_populations: dict[int, int] = {}  # by space; only says when to look whether one is empty
_ending: set[int] = set()


def setSpaceData(spaceID: int, key: str, value: str) -> None:
    cellwright.setSpaceData(spaceID, key, value)
    entry.hook("onSpaceData", spaceID, key, value)


def delSpaceData(spaceID: int, key: str) -> None:
    cellwright.setSpaceData(spaceID, key, None)
    entry.hook("onSpaceData", spaceID, key, None)


def getSpaceData(spaceID: int, key: str) -> str:
    return str(cellwright.spaceData(spaceID)[key])


def getSpaceGeometryMapping(spaceID: int) -> str:
    return str(cellwright.spaceData(spaceID).get("_mapping", ""))


def addSpaceGeometryMapping(
    spaceID: int, mapper: None, path: str, shouldLoadOnServer: bool = True, params: object = None
) -> None:
    """Tells clients the path. The server reads nothing there."""
    setSpaceData(spaceID, "_mapping", path)
    if not shouldLoadOnServer:
        return
    folder = getResFullPath(path)
    if os.path.isdir(folder) and any(name.endswith(".navmesh") for name in os.listdir(folder)):
        print(f"warning: {path}: navigation meshes are not read", file=sys.stderr)

    async def announce() -> None:
        await cellwright.sleep(0)
        entry.hook("onSpaceGeometryLoaded", spaceID, path)
        entry.hook("onAllSpaceGeometryLoaded", spaceID, True, path)

    cellwright.tasks.adopt(announce(), None)


def _inhabitants(space: int) -> list[Any]:
    return [each for each in cellwright.entities.values() if each.spaceID == space]


def _out_of_reach(nearby: Any) -> Any:
    """In a cluster, the live cell part that an entity or a mailbox leads to. Or else None."""
    if isinstance(nearby, cellwright.Mailbox) and nearby.cell is not None:
        nearby = engine._makeMailbox(*engine._packMailbox(nearby.cell))
    return nearby if isinstance(nearby, _Native) and not nearby.isDestroyed else None


def _count(space: int, change: int) -> None:
    _populations[space] = _populations.get(space, 0) + change


def _end_if_empty(space: int, leaving: Entity) -> None:
    if space == _DEFAULT_SPACE or space in _ending or _populations.get(space, 0) > 0:
        return
    if engine._hostOf(space) and not engine._cellsInView():
        return  # in a cluster, only the cell that has all of it can tell
    _populations[space] = sum(each is not leaving for each in _inhabitants(space))
    if not _populations[space]:
        _end_space(space)


def _end_space(space: int) -> None:
    def end(entity: Any) -> None:
        if not entity.isDestroyed:
            callbacks.tell(entity, "onSpaceGone")
        if not entity.isDestroyed and entity.spaceID == space:
            entity.destroy()

    _ending.add(space)
    try:
        living = (e for e in _inhabitants(space) if not getattr(e, "_kbe_is_ending", False))
        callbacks.run_all((end, each) for each in living)
    finally:
        _ending.remove(space)
        _populations.pop(space, None)
        cellwright.destroySpace(space)


class Entity(_Native, EntityMixin):
    """Its own names start with `_kbe_`, to keep clear of a script's."""

    layer = 0

    _kbe_is_ending = False
    _kbe_movement: tuple[int, int, object] | None = None  # its id, onMove timer and user data
    _kbe_course: tuple[Any, ...] = ()  # the native method of that movement, and its arguments
    _kbe_turn: tuple[int, float, object] | None = None  # its id, the yaw, and its user data
    _kbe_unwitnessed_timer = 0
    _kbe_landing: tuple[Any, float] | None = None  # near what, and by when

    @classmethod
    def _cellwright_adapt(cls, entity_type: EntityType) -> None:
        cls._kbe_wants_steps = callbacks.is_handled(cls, "onMove")
        callbacks.intercept(cls, "__init__", cls._kbe_start)
        callbacks.intercept(cls, "onDestroy", cls._kbe_stop)
        callbacks.intercept(cls, "onTimer", cls._kbe_ring)
        callbacks.intercept(cls, "onMove", cls._kbe_arrive)
        callbacks.intercept(cls, "onMoveFailure", cls._kbe_fail_to_move)
        callbacks.intercept(cls, "onWitnessed", cls._kbe_note_witness)
        if callbacks.is_handled(cls, "onEnteredView"):
            callbacks.intercept(cls, "onEnteredAoI", cls._kbe_see)

    def _kbe_start(self) -> None:
        _count(self.spaceID, 1)
        steps: list[callbacks.Step] = [(components.start, self), (self._kbe_tell, "onEnterSpace")]
        callbacks.run_all(steps if getattr(self, "base", None) is None else reversed(steps))

    def _kbe_stop(self) -> None:
        space, self._kbe_is_ending = self.spaceID, True
        _count(space, -1)
        steps: list[callbacks.Step] = [(components.stop, self, "onDestroy")]
        steps += [(self._kbe_tell, "onLeaveSpace"), (self._kbe_leave_space, space)]
        callbacks.run_all(steps)

    def _kbe_leave_space(self, space: int) -> None:
        if space in _populations:
            _end_if_empty(space, self)

    def _kbe_tell(self, name: str, *arguments: object) -> None:
        if not self.isDestroyed:
            callbacks.tell(self, name, *arguments)

    def _kbe_after(self, start: float, repeat: float, method: str) -> int:
        return int(_Native.addTimer(self, start, repeat, (_TIMER_TAG, method)))

    def _kbe_ring(self, timer: int, user_data: Any) -> None:
        if type(user_data) is tuple and len(user_data) == 2 and user_data[0] == _TIMER_TAG:
            getattr(self, user_data[1])()
        else:
            components.ring(self, timer, user_data)

    # Spaces

    def destroySpace(self) -> None:
        if self.spaceID == _DEFAULT_SPACE:
            raise ValueError("the default space cannot be destroyed")
        if self.spaceID not in _ending:
            _end_space(self.spaceID)

    def teleport(self, nearby: Any, position: Any, direction: Any = None) -> None:
        """`nearby` is None, an entity, or the entity call of one."""
        other = self if nearby is None else cellwright.entities.get(nearby.id)
        if other is None and (afar := _out_of_reach(nearby)) is not None:
            cellwright.tasks.adopt(self._kbe_seek(afar, position, direction), self)
        elif other is None or other.spaceID in _ending:
            self._kbe_tell("onTeleportFailure")
        else:
            self._kbe_jump(nearby and other, other.spaceID, position, direction)

    def _kbe_space(self) -> int | None:
        return None if self.spaceID in _ending else int(self.spaceID)

    async def _kbe_seek(self, other: Any, position: Any, direction: Any) -> None:
        try:
            space = await cellwright.waitFor(cellwright.ask(other._kbe_space), _SEEKING_SECONDS)
            space = space and engine._checkSpace(space)
        except (cellwright.DestroyedError, TimeoutError, ValueError):
            space = None
        if space is None:
            self._kbe_tell("onTeleportFailure")
        else:
            self._kbe_jump(other, space, position, direction)

    def _kbe_jump(self, other: Any, new: int, position: Any, direction: Any) -> None:
        old, position = self.spaceID, cellwright.Vector3(position)
        if new != old:
            self._kbe_tell("onLeaveSpace")
        _Native.teleport(self, new, position, direction)
        self._kbe_end_movement()
        steps: list[callbacks.Step] = [(self._kbe_tell, "onTeleportSuccess", other)]
        if other is not None and not other.isInReach:
            self._kbe_landing = other, cellwright.time() + _SEEKING_SECONDS
            steps = [(self._kbe_after, 0, 0, "_kbe_land")]
        if new != old:
            _count(old, -1)
            _count(new, 1)
            steps = [(self._kbe_tell, "onEnterSpace"), *steps, (self._kbe_leave_space, old)]
        callbacks.run_all(steps)

    def _kbe_land(self) -> None:
        """onTeleportSuccess waits until it is on the cell where it can read the other entity."""
        if not self._kbe_landing:
            return
        other, deadline = self._kbe_landing
        if not other.isInReach and cellwright.time() < deadline:
            self._kbe_after(0, 0, "_kbe_land")
        else:
            self._kbe_landing = None
            self._kbe_tell("onTeleportSuccess", other)

    def entitiesInRange(self, range: float, entityType: Any = None, position: Any = None) -> Any:
        """Those within a square."""
        x, _, z = self.position if position is None else position
        near = _Native.entitiesInRange(self, range * math.sqrt(2), entityType, position)
        return [e for e in near if max(abs(e.position.x - x), abs(e.position.z - z)) <= range]

    # The view

    def setViewRadius(self, radius: float, hyst: float = 5) -> None:
        self.setAoIRadius(radius, hyst)

    def getViewRadius(self) -> float:
        return float(self.getAoIRadius()) if self.client else 0.0

    def entitiesInView(self, pending: bool = False) -> Any:
        return [each for each in self.entitiesInAoI() if each is not self] if self.client else []

    @property
    def hasWitness(self) -> bool:
        return self.client is not None

    @property
    def isWitnessed(self) -> bool:
        return bool(self._kbe_unwitnessed_timer or _Native.isWitnessed.__get__(self))

    def _kbe_see(self, other: Any) -> None:
        self._kbe_tell("onEnteredView", other)

    def _kbe_note_witness(self, is_witnessed: bool) -> None:
        if not is_witnessed:
            timer = self._kbe_after(_UNWITNESSED_SECONDS, 0, "_kbe_be_unwitnessed")
            self._kbe_unwitnessed_timer = timer
        elif self._kbe_unwitnessed_timer:
            _Native.delTimer(self, self._kbe_unwitnessed_timer)
            self._kbe_unwitnessed_timer = 0
        else:
            self._kbe_tell("onWitnessed", True)

    def _kbe_be_unwitnessed(self) -> None:
        self._kbe_unwitnessed_timer = 0
        self._kbe_tell("onWitnessed", False)

    # Moving

    def canNavigate(self) -> bool:
        return False

    def moveToPoint(
        self, destination: Any, velocity: float, distance: float = 0, userData: object = None,
        faceMovement: bool = True, moveVertically: bool = False,
    ) -> int:
        gait = velocity, distance, None, faceMovement, moveVertically
        course = "moveToPoint", cellwright.Vector3(destination), *gait
        return self._kbe_begin_movement(course, userData)

    def moveToEntity(
        self, destEntityID: int, velocity: float, distance: float = 0, userData: object = None,
        faceMovement: bool = True, moveVertically: bool = False, offsetPos: Any = None,
    ) -> int:
        gait = velocity, distance, None, faceMovement, moveVertically, offsetPos
        quarry = cellwright.entities.get(destEntityID)
        if quarry is not None and quarry.spaceID == self.spaceID:
            return self._kbe_begin_movement(("moveToEntity", destEntityID, *gait), userData)
        self.cancelController("Movement")
        timer = self._kbe_after(0, 0, "_kbe_fail_to_move")
        self._kbe_movement, self._kbe_course = (timer, timer, userData), ()
        return timer

    def _kbe_begin_movement(self, course: tuple[Any, ...], user_data: object) -> int:
        goal: int = getattr(_Native, course[0])(self, *course[1:])
        self._kbe_end_movement()
        self._kbe_course = course
        tick = state.tick_seconds
        timer = self._kbe_after(tick, tick, "_kbe_step") if self._kbe_wants_steps else 0
        self._kbe_movement = goal, timer, user_data
        return goal

    def _kbe_end_movement(self) -> tuple[object, ...]:
        """Gives the arguments of its callbacks, or none if it was not moving."""
        if not self._kbe_movement:
            return ()
        (goal, timer, user_data), self._kbe_movement = self._kbe_movement, None
        _Native.delTimer(self, timer)
        return goal, user_data

    def _kbe_step(self) -> None:
        assert self._kbe_movement
        self._kbe_tell("onMove", self._kbe_movement[0], self._kbe_movement[2])

    def _kbe_arrive(self) -> None:
        if arguments := self._kbe_end_movement():
            self._kbe_tell("onMoveOver", *arguments)

    def _kbe_fail_to_move(self) -> None:
        if arguments := self._kbe_end_movement():
            self._kbe_tell("onMoveFailure", *arguments)

    def addYawRotator(self, targetYaw: float, velocity: float, userArg: object = None) -> int:
        if not velocity > 0:
            raise cellwright.RangeError(f"a rotator's speed must be above 0, not {velocity}")
        self._kbe_end_turn()
        angle = math.remainder(targetYaw - self.yaw, math.tau)
        ticks = math.floor(abs(angle) / velocity / state.tick_seconds)
        self.angularVelocity = 0, 0, math.copysign(velocity, angle)
        # Timers ring before entities move, so the last, partial step is the timer's.
        timer = self._kbe_after((ticks + 1) * state.tick_seconds, 0, "_kbe_face")
        self._kbe_turn = timer, targetYaw, userArg
        return timer

    def _kbe_end_turn(self) -> None:
        if self._kbe_turn:
            _Native.delTimer(self, self._kbe_turn[0])
            self._kbe_turn, self.angularVelocity = None, (0, 0, 0)

    def _kbe_face(self) -> None:
        assert self._kbe_turn
        controller, self.yaw, user_data = self._kbe_turn
        self._kbe_end_turn()
        self._kbe_tell("onTurn", controller, user_data)

    def accelerate(self, accelerateType: str, acceleration: float) -> float:
        """Adds to the speed of the present movement. Returns the new speed, or 0 without one."""
        if accelerateType != "Movement":
            name = f"accelerate({accelerateType!r})"
            raise NotImplementedError(lacking.explain(name, "use addYawRotator again", "cell"))
        if not (self._kbe_movement and self._kbe_course):
            return 0.0
        method, goal, speed, *rest = self._kbe_course
        course = method, goal, max(speed + acceleration, _SLOWEST), *rest
        getattr(_Native, method)(self, *course[1:])
        self._kbe_course = course
        return float(course[2])

    def cancelController(self, controllerID: int | str) -> None:
        _Native.cancel(self, controllerID)
        if self._kbe_movement and controllerID in ("Movement", self._kbe_movement[0]):
            _Native.cancel(self, "Movement")  # `accelerate` gives it another native id
            self._kbe_end_movement()
        if self._kbe_turn and controllerID in ("Movement", self._kbe_turn[0]):
            self._kbe_end_turn()


class Space(Entity):
    pass


def _start_world(space: int) -> None:
    entry.hook("onInit", False)
    entry.hook("onStart", space)


MAIN_HOOKS = {"onStart": _start_world, "onReload": entry.announce_reload}
