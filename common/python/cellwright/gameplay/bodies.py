"""Where an entity faces, how it moves, and what it looks like."""

from __future__ import annotations

from math import cos, sin

from _cellwright_core import Vector3

from .state import engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .state import Entity


def along(direction: Sequence[float]) -> Vector3:
    """The unit vector of a (roll, pitch, yaw)."""
    _, pitch, yaw = direction
    level = cos(pitch)
    return Vector3(sin(yaw) * level, -sin(pitch), cos(yaw) * level)


def forward(entity: Entity) -> Vector3:
    return along(entity.direction)


def look(entity: Entity, yaw: float) -> None:
    entity.yaw = yaw


def move(entity: Entity, yaw: float, speed: float) -> None:
    """Keeps going that way, on the level, until told otherwise."""
    x, z = sin(yaw) * speed, cos(yaw) * speed
    physics = entity.physics
    if physics.moveType == "walk":
        physics.wishVelocity = (x, 0, z)
    else:
        entity.velocity = (x, entity.velocity.y, z)


def setModel(entity: Entity, name: str) -> None:
    """Sets `model`. A name such as "*3" also gives it that brush model of the level."""
    if name.startswith("*") and name[1:].isdecimal():
        entity.physics.brushModel = int(name[1:])
    entity.model = name


def centre(entity: Entity) -> Vector3:
    physics = entity.physics
    middle: Vector3 = (physics.absMins + physics.absMaxs) * 0.5
    return middle


def nearestPoint(entity: Entity, point: Sequence[float]) -> Vector3:
    """The point of its box that is nearest."""
    physics = entity.physics
    low, high = physics.absMins, physics.absMaxs
    x, y, z = point
    return Vector3(
        min(max(x, low.x), high.x), min(max(y, low.y), high.y), min(max(z, low.z), high.z)
    )


def isInTheOpen(entity: Entity, start: Sequence[float], end: Sequence[float]) -> bool:
    """Whether no wall or door, other than the entity itself, is between the points."""
    result = engine.trace(start, end, ignore=entity, mask=engine.MASK_SOLID)
    return not result.hit
