"""Damage, knock-back and death."""

from __future__ import annotations

from math import isfinite

from _cellwright_core import RangeError, Vector3

from ..borders import forward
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
# Deeper deaths, as in a long row of barrels, wait for the next tick.
MAX_NESTED_DEATHS = 32


class TakeDamage(Attribute):
    """Until it is assigned, true of any entity that has a `health`."""

    def __get__(self, entity: Entity, owner: type | None = None) -> Any:
        if entity is None:
            return self
        value = entity.__dict__.get(self.name)
        return not entity.isDestroyed and hasattr(entity, "health") if value is None else value


def _require_finite(amount: float) -> None:
    if not isfinite(amount):
        raise RangeError(f"damage must be a finite number, not {amount}")


def _lower_health(entity: Entity, amount: float) -> float:
    """Returns how much it lost."""
    health = getattr(entity, "health", None)
    if health is None:
        health = entity.maxHealth
    if isinstance(health, int):
        amount = round(amount) or 1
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
    """Hurts `entity`, and returns the health that it lost: 0 if another cell has yet to say."""
    _require_finite(amount)
    if state.is_clustered and engine._isElsewhere(entity):
        details = {"direction": direction, "point": point, "kick": kick}
        lost = forward(
            damage, entity, amount, attacker, inflictor, meansOfDeath=meansOfDeath, **details
        )
        return lost or 0
    if entity.isDestroyed or not entity.takeDamage:
        return 0
    attacker = living(attacker)
    point = Vector3(entity.position if point is None else point)
    if kick is None:
        kick = 0 if direction is None else amount
    inflictor = living(inflictor) or attacker
    return _hurt(entity, amount, attacker, inflictor, direction, point, kick, meansOfDeath)


def _hurt(
    entity: Entity,
    amount: float,
    attacker: Entity,
    inflictor: Entity,
    direction: Sequence[float] | None,
    point: Vector3,
    kick: float,
    meansOfDeath: str,
) -> float:
    if amount <= 0:
        return 0
    if direction is not None and kick > 0 and (mass := entity.mass) > 0:
        engine._knockBack(entity, direction, min(kick, MAX_KICK) * KICK_IMPULSE / mass)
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
    _require_finite(amount)
    origin = entity.position if position is None else position
    reached = []
    for victim, distance, point, way in engine._findBlastVictims(
        "takeDamage", entity.spaceID, origin, radius
    ):
        # An earlier victim's handler may have changed anything.
        if victim is entity or victim is ignore or victim.isDestroyed or not victim.takeDamage:
            continue
        kick = amount * (1 - distance / radius)
        share = kick / 2 if victim is attacker else kick
        if state.is_clustered and engine._isElsewhere(victim):
            details = {"direction": way, "point": point, "kick": kick}
            damage(victim, share, attacker, entity, meansOfDeath=meansOfDeath, **details)
        else:
            _hurt(victim, share, living(attacker), entity, way, point, kick, meansOfDeath)
        reached.append(victim)
    return reached
