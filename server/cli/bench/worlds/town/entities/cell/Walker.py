from random import uniform

import cellwright
from square import SIDE

EDGE = SIDE / 2
SPEED = 5.0
STROLL = 100.0


def anywhere() -> float:
    return uniform(-EDGE, EDGE)


def near(coordinate: float) -> float:
    if SIDE <= STROLL:
        return anywhere()
    return max(-EDGE, min(EDGE, coordinate + uniform(-STROLL, STROLL)))


class Walker(cellwright.Entity):
    def onSpawn(self) -> None:
        self.position = (anywhere(), 0, anywhere())
        self.walk()

    def onMove(self, controllerID: int, userData: object) -> None:
        self.walk()

    def walk(self) -> None:
        x, _, z = self.position
        self.moveToPoint((near(x), 0, near(z)), SPEED)
