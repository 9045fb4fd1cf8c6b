import random

import supply
from EndlessSoldier import EndlessSoldier
from EndlessTank import EndlessTank
from places import floorsUnder, openPlaces

ROCKETS = 10_000
MONSTERS = {EndlessSoldier: 900, EndlessTank: 100}
PLACES = 32_768


def onStart(space: int) -> None:
    random.seed(1)
    supply.places = openPlaces(space, PLACES)
    for kind, count in MONSTERS.items():
        supply.floors[kind] = floorsUnder(supply.places, kind.bodyMins, kind.bodyMaxs)
        for _ in range(count):
            supply.raiseMonster(kind)
    for _ in range(ROCKETS):
        supply.launchRocket()
