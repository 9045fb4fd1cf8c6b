import supply
from stock.Player import Player as StockPlayer


class Player(StockPlayer):
    """A stock player who is blamed for a share of the rockets."""

    def onSpawn(self) -> None:
        supply.shooters.append(self)

    def onDestroy(self) -> None:
        supply.shooters.remove(self)
