import cellwright
from stock.Item import Item
from stock.StockEntity import Entity

SECONDS = 30


class PowerUp(Item):
    """Quad damage or invulnerability, for `count` seconds."""

    def onSetUp(self) -> None:
        has_wait = bool(self.wait)
        super().onSetUp()
        kind = "invulnerability" if "invulnerability" in self.classname.lower() else "quad"
        self.item = self.item or kind
        if not has_wait:
            self.wait = self.gameRule(f"{kind}Wait")

    def giveTo(self, player: Entity) -> bool:
        if not hasattr(player, "powerUps"):
            return False
        start = max(cellwright.time(), player.powerUps.get(self.item, 0))
        player.powerUps[self.item] = start + (self.count or SECONDS)
        return True
