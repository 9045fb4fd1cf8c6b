import math
import os

import cellwright
from cellwright.console import Player, command

FIELD = 100  # metres: the X and the Z of the first pebble
SPACING = 2


def onStart(space: int) -> None:
    cellwright.spawn("Sign", (8, 0, 4))
    cellwright.spawn("Clock", (-8, 0, 4), alwaysActive=True)
    cellwright.spawn("Pebble", (3, 0, 3), space=cellwright.createSpace())
    # Its box lies in the field, and its origin far from there.
    fence = cellwright.spawn("Pebble", (0, 0, -100), targetname="fence")
    fence.physics.mins, fence.physics.maxs = (FIELD, 0, 200), (FIELD + 9, 1, 201)
    fence.physics.solid = "box"
    count = int(os.environ.get("FAIR_PEBBLES", 100_000))
    side = math.isqrt(count - 1) + 1
    for index in range(count):
        last = cellwright.spawn(
            "Pebble", (FIELD + index % side * SPACING, 0, FIELD + index // side * SPACING))
    last.targetname = "needle"


@command
def send(player: Player, x: float, z: float) -> None:
    player.position = x, 0, z
