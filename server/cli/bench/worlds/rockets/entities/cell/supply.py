"""Makes rockets and monsters, at random places."""

from math import pi
from random import random, uniform

import cellwright
from cellwright import Vector3
from places import anyDirection
from stock.Monster import Monster
from stock.StockEntity import Entity

TRIES_FOR_ROOM = 4

places: list[Vector3] = []
floors: dict[type, list[Vector3]] = {}
shooters: list[Entity] = []
explosions = 0  # `cellwright bench` reads this


def launchRocket() -> None:
    """It is a player's, so a monster that it hurts gives chase."""
    owner = shooters[int(random() * len(shooters))] if shooters else None
    place = places[int(random() * len(places))]
    cellwright.spawn("EndlessRocket", place, anyDirection(), owner=owner)


def raiseMonster(kind: Entity) -> None:
    choices, mask = floors[kind], cellwright.CONTENTS_BODY
    for _ in range(TRIES_FOR_ROOM):
        place = choices[int(random() * len(choices))]
        if not cellwright.trace(place, place, kind.bodyMins, kind.bodyMaxs, mask=mask).startSolid:
            break
    cellwright.spawn(kind.__name__, place, (0, 0, uniform(-pi, pi)))


class Replaced(Monster):
    """Another comes when it dies, or goes without dying."""

    isReplaced = False

    def replace(self) -> None:
        if not self.isReplaced:
            self.isReplaced = True
            raiseMonster(type(self))

    def onDie(
        self,
        inflictor: Entity = None,
        attacker: Entity = None,
        damage: float = 0,
        point: Vector3 | None = None,
        meansOfDeath: str = "",
    ) -> None:
        super().onDie(inflictor, attacker, damage, point, meansOfDeath)
        self.replace()

    def onDestroy(self) -> None:
        self.replace()
