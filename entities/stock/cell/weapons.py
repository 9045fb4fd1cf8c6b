"""The weapons, which are the same under every profile."""

import random
from contextlib import nullcontext
from typing import NamedTuple

import cellwright
from cellwright import Vector3
from stock import effects
from stock.StockEntity import Entity


class Gun(NamedTuple):
    ammo: str  # "" needs none
    cost: int
    interval: float
    damage: int = 0  # for each pellet
    pellets: int = 1
    spread: float = 0  # radians to either side
    reach: float = 256
    projectile: str = ""  # a type to spawn in place of pellets


# A player who picks one up changes to it.
GUNS = {
    "blaster": Gun("", 0, 0.5, 15),
    "pistol": Gun("bullets", 1, 0.3, 14, spread=0.01),
    "shotgun": Gun("shells", 1, 0.5, 4, 6, 0.04),
    "supershotgun": Gun("shells", 2, 0.7, 4, 14, 0.12),
    "machinegun": Gun("bullets", 1, 0.1, 8, spread=0.03),
    "chaingun": Gun("bullets", 3, 0.1, 6, 3, 0.05),
    "nailgun": Gun("nails", 1, 0.1, 9),
    "supernailgun": Gun("nails", 2, 0.1, 18),
    "hyperblaster": Gun("cells", 1, 0.1, 15),
    "plasmagun": Gun("cells", 1, 0.1, 20),
    "lightning": Gun("cells", 1, 0.1, 16, reach=24),
    "railgun": Gun("slugs", 1, 1.5, 100),
    "grenadelauncher": Gun("rockets", 1, 0.6, projectile="Grenade"),
    "rocketlauncher": Gun("rockets", 1, 0.8, projectile="Rocket"),
}

# The most that a player carries, and what comes with a weapon.
AMMO = {
    "bullets": (200, 50),
    "shells": (100, 10),
    "nails": (200, 30),
    "cells": (200, 50),
    "slugs": (50, 10),
    "rockets": (100, 5),
}


def launch(shooter: Entity, type_name: str, start: Vector3, aim: Vector3, scale: float = 1) -> None:
    direction = (0, aim.pitch, aim.yaw)
    try:
        cellwright.spawn(type_name, start, direction, shooter.spaceID, owner=shooter, power=scale)
    except cellwright.SpawnError:
        pass  # a full world misfires


def tracePellets(shooter: Entity, gun: Gun, start: Vector3, aim: Vector3) -> list[Entity]:
    """The traces of those that hit something."""
    hits = []
    for _ in range(gun.pellets):
        stray = Vector3([random.uniform(-gun.spread, gun.spread) for _ in range(3)])
        end = start + (aim + stray) * gun.reach
        result = cellwright.trace(start, end, ignore=shooter, mask=cellwright.MASK_SHOT)
        if result.hit and not result.isSky:
            hits.append(result)
    return hits


def landPellets(shooter: Entity, name: str, hits: list[Entity], aim: Vector3, each: float) -> None:
    """Pellets that hit one victim hurt it once, so that a blast can gib."""
    by_victim: dict[Entity, list[Vector3]] = {}
    for result in hits:
        by_victim.setdefault(result.entity, []).append(result.position)
    for victim, points in by_victim.items():
        if shooter.isDestroyed:
            return
        bleeds = victim is not None and not victim.isDestroyed and victim.takeDamage
        effects.show("Impact", shooter, points[0], isFlesh=bool(bleeds))
        if bleeds:
            amount = each * len(points)
            cellwright.damage(
                victim, amount, shooter, direction=aim, point=points[0], meansOfDeath=name
            )


def shoot(shooter: Entity, name: str, start: Vector3, aim: Vector3, scale: float = 1) -> None:
    """`aim` is a unit vector, and `scale` multiplies the damage."""
    gun = GUNS[name]
    if gun.projectile:
        launch(shooter, gun.projectile, start, aim, scale)
        return
    # A player hits what its client saw.
    with nullcontext() if shooter.client is None else cellwright.rewound(shooter):
        hits = tracePellets(shooter, gun, start, aim)
    landPellets(shooter, name, hits, aim, gun.damage * scale)
