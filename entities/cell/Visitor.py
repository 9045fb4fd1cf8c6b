import math
import random

import cellwright
import town
from stock.Player import Player

in_town: set[int] = set()


class Visitor(Player):
    """A stock player with a name. The server refuses its client any move above `topSpeed`."""

    name: str
    doorsOpened: int

    def onSpawn(self) -> None:
        self.name = self.loginName
        self.topSpeed = 10
        # The first to come meet at the centre, and a crowd spreads over the whole town.
        self.position = town.street_point(0, 0, spread=min(12 * math.sqrt(len(in_town)), town.EDGE))
        if self.name.startswith("guest"):  # someone in a browser, who should find the keep
            self.position = (town.KEEP_GATE[0] + random.uniform(-3, 3), 0, 0)
        in_town.add(self.id)

    @cellwright.onReal  # in a cluster, the door may be on another cell
    def countDoor(self) -> None:
        self.doorsOpened += 1  # only the visitor's own client is told

    def onDestroy(self) -> None:
        in_town.discard(self.id)
