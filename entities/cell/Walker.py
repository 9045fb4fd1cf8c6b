import random

import cellwright
import town


class Walker(cellwright.Entity):
    """Strolls from corner to corner, then goes indoors. Between corners no Python runs."""

    speed: float
    blocksLeft: int

    def onSpawn(self) -> None:
        self.walkOn()

    def onMove(self) -> None:
        """It has reached the point that it was moving to."""
        self.walkOn()

    def walkOn(self) -> None:
        corners = town.next_corners(self.position.x, self.position.z)
        if corners and self.blocksLeft:
            self.blocksLeft -= 1
            self.moveToPoint(random.choice(corners), self.speed)
        else:
            self.destroy()
