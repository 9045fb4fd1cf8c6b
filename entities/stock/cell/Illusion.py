from stock.StockVisible import StockVisible


class Illusion(StockVisible):
    """A brush that is seen, and stops nothing."""

    def onSetUp(self) -> None:
        super().onSetUp()
        self.physics.solid = "none"
