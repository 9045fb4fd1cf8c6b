import random

import cellwright
from square import WALKERS


def onStart(space: int) -> None:
    random.seed(1)
    for _ in range(WALKERS):
        cellwright.spawn("Walker", (0, 0, 0))
