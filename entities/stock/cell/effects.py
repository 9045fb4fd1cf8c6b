"""Temporary entities. Each client that sees one gets it once."""

import random
from collections.abc import Sequence
from typing import Any

import cellwright
from stock.StockEntity import Entity

GIB_COUNT = 4


def show(type_name: str, near: Entity, position: Sequence[float], **properties: Any) -> None:
    try:
        cellwright.spawnTemporary(type_name, position, space=near.spaceID, **properties)
    except cellwright.SpawnError:
        pass  # a full world goes without its effects


def throwGibs(victim: Entity) -> None:
    for _ in range(GIB_COUNT):
        velocity = (random.uniform(-4, 4), random.uniform(5, 9), random.uniform(-4, 4))
        show("Gib", victim, victim.position, launch=velocity)
