import random

import cellwright
from square import SIDE, WALKERS

STONES = 1_000_000
FIELD = 10 * SIDE  # so that they stand as densely as the town's walkers
GAP = 1000.0


def onStart(space: int) -> None:
    random.seed(1)
    for _ in range(WALKERS):
        cellwright.spawn("Walker", (0, 0, 0))
    for _ in range(STONES):
        x = SIDE / 2 + GAP + random.uniform(0, FIELD)
        cellwright.spawn("Stone", (x, 0, random.uniform(-FIELD / 2, FIELD / 2)))
