"""Use-targets: entities that a player works with the use key."""

from __future__ import annotations

from _cellwright_core import Vector3

from .. import borders
from .bodies import forward, isInTheOpen, nearestPoint
from .calls import living
from .state import engine
from .targets import USE_OFF, USE_ON, USE_TOGGLE, use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .state import Entity

REACH = 2.0  # 48 map units beyond a player's box
EYE_HEIGHT = 0.6875
LEAST_ALIGNMENT = 0.7  # about 45 degrees to either side


def eye(entity: Entity) -> Vector3:
    point: Vector3 = entity.position + (0, EYE_HEIGHT, 0)
    return point


def findUseTarget(entity: Entity) -> Entity:
    """The use-target that it looks at, or else the nearest in front of it, or None."""
    start, ahead = eye(entity), forward(entity)
    seen = engine.trace(start, start + ahead * REACH, ignore=entity, mask=engine.MASK_SHOT).entity
    if seen is not None and seen.useMode:
        return seen
    best, least = None, REACH
    for other in engine._nearbyWith("useMode", entity.spaceID, start, 2 * REACH):
        point = nearestPoint(other, start)
        way = point - start
        aside = Vector3(way.x, 0, way.z).length * Vector3(ahead.x, 0, ahead.z).length
        is_ahead = way.x * ahead.x + way.z * ahead.z >= LEAST_ALIGNMENT * aside
        if other is not entity and is_ahead and way.length <= least:
            if isInTheOpen(other, start, point):
                best, least = other, way.length
    return best


def beginUse(entity: Entity) -> Entity:
    """Its use key goes down. Returns the use-target that this worked, or None."""
    if engine._isElsewhere(entity):
        return borders.forward(beginUse, entity)
    endUse(entity)
    target = findUseTarget(entity)
    if target is not None:
        if target.useMode == "hold":
            entity._heldUseTarget = target
        use(target, entity, entity, USE_TOGGLE if target.useMode == "toggle" else USE_ON, 1)
    return target


def heldUseTarget(entity: Entity) -> Entity:
    return living(entity.__dict__.get("_heldUseTarget"))


def endUse(entity: Entity) -> None:
    """Its use key comes up."""
    if engine._isElsewhere(entity):
        borders.forward(endUse, entity)
        return
    target = entity.__dict__.pop("_heldUseTarget", None)
    if target is not None:
        use(target, entity, entity, USE_OFF, 0)
