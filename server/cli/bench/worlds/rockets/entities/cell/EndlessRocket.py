import supply
from stock.Rocket import Rocket
from stock.StockEntity import Entity


class EndlessRocket(Rocket):
    """A stock rocket that is counted, and replaced when it ends."""

    def explode(self, victim: Entity = None, contact: Entity = None) -> None:
        supply.explosions += 1
        Rocket.explode(self, victim, contact)

    def onDestroy(self) -> None:
        supply.launchRocket()
