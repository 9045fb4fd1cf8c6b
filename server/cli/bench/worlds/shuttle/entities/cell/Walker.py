"""Goes to and fro across the border, so that `cluster.margin` decides whether it is handed over."""

from random import choice, uniform

import cellwright
from square import SIDE

SWING = 12.0  # metres to either side
SPEED = 48.0


class Walker(cellwright.Entity):
    def onSpawn(self) -> None:
        self.position = (choice((-1, 1)) * uniform(30, 54), 0, uniform(-SIDE / 2, SIDE / 2))
        self.addTimer(uniform(0.5, 1))

    def onTimer(self, timerID: int, userData: object) -> None:
        self.cross()

    def onMove(self, controllerID: int, userData: object) -> None:
        self.cross()

    def cross(self) -> None:
        x, _, z = self.position
        self.moveToPoint((-SWING if x > 0 else SWING, 0, z), SPEED)
