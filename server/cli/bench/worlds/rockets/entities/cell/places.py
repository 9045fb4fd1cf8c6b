"""Finds the open places of a level, which leaves out the void around it."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from math import asin, pi
from random import random, uniform

import cellwright
from cellwright import Vector3
from cellwright.gameplay.bodies import along

LEAST_FLOOR_NORMAL = 0.7


def anyDirection() -> tuple[float, float, float]:
    """Uniform over the sphere."""
    return 0.0, asin(2 * random() - 1), pi * (2 * random() - 1)


def _reach(start: Vector3, way: Vector3, low: Vector3, high: Vector3) -> Vector3:
    """Where a line meets a wall, the sky, or the level's bounds."""
    length = min(
        ((top if step > 0 else bottom) - at) / step
        for at, step, bottom, top in zip(start, way, low, high)
        if step
    )
    end: Vector3 = cellwright.trace(start, start + way * length).position
    return end


def _wander(point: Vector3, low: Vector3, high: Vector3) -> Iterator[Vector3]:
    """Each is anywhere on a random line through the last, which tends to fill a room evenly."""
    while True:
        way = along(anyDirection())
        ahead, behind = _reach(point, way, low, high), _reach(point, way * -1, low, high)
        point = behind + (ahead - behind) * uniform(0.001, 0.999)
        yield point


def openPlaces(space: int, count: int) -> list[Vector3]:
    """Reached from the level's starts, items, monsters and other point entities."""
    level = cellwright.levelOf(space)
    if level is None:
        raise ValueError("the rockets workload needs a level")
    low, high = Vector3(level.mins), Vector3(level.maxs)
    walks = [
        _wander(each.position.copy(), low, high)
        for each in cellwright.entitiesInBox(low, high)
        if "origin" in each.keys
        and each.physics.brushModel is None
        and not cellwright.trace(each.position, each.position).startSolid
    ]
    if not walks:
        raise ValueError(f"{level.name} has no player start or other point entity in the open")
    return [next(walk) for walk in islice(cycle(walks), count)]


def floorsUnder(
    places: Sequence[Vector3], mins: Sequence[float], maxs: Sequence[float]
) -> list[Vector3]:
    """Where that box lands, from each place that has room for it."""
    walls = cellwright.MASK_MONSTER & ~cellwright.CONTENTS_BODY
    falls = (cellwright.trace(at, at - (0, 1000, 0), mins, maxs, mask=walls) for at in places)
    floors = [
        fall.position
        for fall in falls
        if fall.hit and not (fall.startSolid or fall.isSky) and fall.normal.y >= LEAST_FLOOR_NORMAL
    ]
    if not floors:
        raise ValueError("the level has no floor with room for a monster")
    return floors
