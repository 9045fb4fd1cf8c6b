from math import cos, pi, sin
from random import random, uniform

import cellwright
from square import SIDE

EDGE = SIDE / 2
SPEED = 5.0
SOON = 0.05  # less than a tick
FULL_HEALTH = 30_000


class Walker(cellwright.Entity):
    health: int

    def onSpawn(self) -> None:
        self.position = (uniform(-EDGE, EDGE), 0, uniform(-EDGE, EDGE))
        self.health = FULL_HEALTH
        self.heading = uniform(-pi, pi)
        self.onThink()

    def onThink(self) -> None:
        self.heading = heading = self.heading + (random() - 0.5) * pi
        self.direction = (0, 0, heading)
        self.velocity = (SPEED * sin(heading), 0, SPEED * cos(heading))
        if random() < 0.1:
            self.health = self.health - 1 or FULL_HEALTH
        self.nextThink = cellwright.time() + SOON
