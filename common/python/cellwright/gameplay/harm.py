"""Damage, knock-back and death."""

from __future__ import annotations

from math import isfinite

from _cellwright_core import RangeError, Vector3

from .bodies import centre, isInTheOpen, nearestPoint
from .calls import callHandler, later, living
from .names import Attribute
from .state import engine, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .state import Entity

# A point of kick adds this over the victim's mass to its speed: 500 map units a second.
KICK_IMPULSE = 15.625
MAX_KICK = 400
KICKED_MOVE_TYPES = ("walk", "toss", "bounce")
# The search for victims goes by their positions, which may be this far from their boxes' edges.
VICTIM_REACH = 1.5
# Deeper deaths, as in a long row of barrels, wait for the next tick.
MAX_NESTED_DEATHS = 32


class TakeDamage(Attribute):
    """Until it is assigned, true of any entity that has a `health`."""

    def __get__(self, entity: Entity, owner: type | None = None) -> Any:
        if entity is None:
            return self
        value = entity.__dict__.get(self.name)
        return not entity.isDestroyed and hasattr(entity, "health") if value is None else value


def _knock_back(entity: Entity, direction: Sequence[float], kick: float) -> None:
    if entity.physics.moveType in KICKED_MOVE_TYPES and entity.mass > 0:
        push = Vector3(direction)
        if push.length > 0:
            push *= min(kick, MAX_KICK) * KICK_IMPULSE / entity.mass / push.length
            entity.velocity += push


def _lower_health(entity: Entity, amount: float) -> float:
    """Returns how much it lost."""
    health = getattr(entity, "health", entity.maxHealth)
    if isinstance(health, int):
        amount = max(round(amount), 1)
    if health > 0:
        entity._hasDied = False
    try:
        entity.health = health - amount
    except RangeError:
        entity.health = 0  # the property's type is unsigned, or small
    return amount


def _die(entity: Entity, inflictor: Entity, attacker: Entity, *details: object) -> None:
    if state.nested_deaths >= MAX_NESTED_DEATHS:
        later(entity, 0, _die_afresh, entity, inflictor, attacker, *details)
        return
    state.nested_deaths += 1
    try:
        callHandler(entity, "onDie", living(inflictor), living(attacker), *details)
    finally:
        state.nested_deaths -= 1


def _die_afresh(entity: Entity, *arguments: Any) -> None:
    state.nested_deaths = 0
    _die(entity, *arguments)


def damage(
    entity: Entity,
    amount: float,
    attacker: Entity = None,
    inflictor: Entity = None,
    *,
    direction: Sequence[float] | None = None,
    point: Sequence[float] | None = None,
    kick: float | None = None,
    meansOfDeath: str = "",
) -> float:
    """Hurts `entity`, and returns the health that it lost."""
    if not isfinite(amount):
        raise RangeError(f"damage must be a finite number, not {amount}")
    if entity.isDestroyed or not entity.takeDamage or amount <= 0:
        return 0
    attacker = living(attacker)
    inflictor = living(inflictor) or attacker
    point = Vector3(entity.position if point is None else point)
    if kick is None:
        kick = 0 if direction is None else amount
    if direction is not None and kick > 0:
        _knock_back(entity, direction, kick)
    left = callHandler(entity, "absorbDamage", amount, attacker, meansOfDeath)
    amount = amount if left is None else left
    if entity.isDestroyed or amount <= 0:
        return 0

    amount = _lower_health(entity, amount)
    if entity.health > 0:
        callHandler(entity, "onPain", attacker, amount, kick, point, meansOfDeath)
    elif entity.__dict__.get("_hasDied"):
        callHandler(entity, "onCorpseHit", attacker, amount, point, meansOfDeath)
    else:
        entity._hasDied = True
        _die(entity, inflictor, attacker, amount, point, meansOfDeath)
    return amount


def _is_exposed(victim: Entity, origin: Vector3, nearest: Vector3) -> bool:
    middle = centre(victim)
    # The nearest point may lie in the floor that the victim stands on.
    points = (middle, nearest + (middle - nearest) * 0.1)
    return any(isInTheOpen(victim, origin, point) for point in points)


def radiusDamage(
    entity: Entity,
    amount: float,
    radius: float,
    attacker: Entity = None,
    *,
    ignore: Entity = None,
    position: Sequence[float] | None = None,
    meansOfDeath: str = "splash",
) -> list[Entity]:
    """Hurts those around `entity`, falling to nothing at `radius`. Returns whom it reached."""
    origin = Vector3(entity.position if position is None else position)
    space = entity.spaceID
    reached = []
    for victim in engine._nearbyWith("takeDamage", space, origin, radius + VICTIM_REACH):
        if victim is entity or victim is ignore or victim.isDestroyed or victim.spaceID != space:
            continue
        nearest = nearestPoint(victim, origin)
        distance = origin.distTo(nearest)
        if distance < radius and _is_exposed(victim, origin, nearest):
            share = amount * (1 - distance / radius)
            reached.append(victim)
            damage(
                victim,
                share / 2 if victim is attacker else share,
                attacker,
                entity,
                direction=centre(victim) - origin,
                point=nearest,
                kick=share,
                meansOfDeath=meansOfDeath,
            )
    return reached
