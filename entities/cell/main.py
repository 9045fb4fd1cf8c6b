"""Builds the town when the server starts: 99 blocks of houses, and 25 spawners of walkers.

The hundredth block is the keep, which is in the level.
"""

import itertools
import random

import cellwright
import town

# Where a block's doors are, in metres from its corner: two on each side.
DOORS = [(12, 5), (28, 5), (12, 35), (28, 35), (5, 12), (5, 28), (35, 12), (35, 28)]


def onStart(space: int) -> None:
    for x, z in itertools.product(town.STREETS[:-1], repeat=2):
        for dx, dz in [] if town.is_in_keep(x + 20, z + 20) else DOORS:
            cellwright.spawn(
                "HouseDoor",
                (x + dx, 0, z + dz),
                style=random.choice(["oak", "oak", "pine", "iron"]),
                sign=f"{town.random_name()}, {random.choice(town.TRADES)}. Knock and come in.",
            )
    for x, z in itertools.product(town.STREETS[1::2], repeat=2):
        cellwright.spawn("Spawner", (x, 0, z), population=88)
