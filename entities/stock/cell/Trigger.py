import cellwright
from stock.StockEntity import StockEntity


class Trigger(StockEntity):
    """A volume that no client hears of."""

    # For one that has no brushes.
    boxMins = (-1.0, -1.0, -1.0)
    boxMaxs = (1.0, 1.0, 1.0)

    def onSetUp(self) -> None:
        super().onSetUp()
        self.moveDirection: cellwright.Vector3 = self.takeHeading()
        self.takeVolume("trigger", self.boxMins, self.boxMaxs)
