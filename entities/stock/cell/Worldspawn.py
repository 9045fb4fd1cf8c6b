import cellwright
from stock.StockEntity import StockEntity


class Worldspawn(StockEntity):
    """The level itself: what things touch when they hit a wall."""

    gravity: float

    takeDamage = False

    def onSetUp(self) -> None:
        super().onSetUp()
        if self.gravity:
            cellwright.setGravity(self.spaceID, self.toMetres(self.gravity))
        cellwright.setWorldEntity(self.spaceID, self)
