import random

import cellwright

CROSSERS = 200


def onStart(space: int) -> None:
    random.seed(1)
    for _ in range(CROSSERS):
        cellwright.spawn("Crosser", (0, 0, 0))
