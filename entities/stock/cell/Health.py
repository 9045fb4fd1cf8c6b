from stock.Item import Item
from stock.StockEntity import Entity

SIZES = ("item_health_small", "item_health_large", "item_health_mega")


class Health(Item):
    """Heals `count`. It is left lying if it would heal nothing."""

    editor = {"flags": {1: "Small (Quake)", 2: "Mega (Quake)"}}

    def onSetUp(self) -> None:
        super().onSetUp()
        name = self.classname.lower() if self.classname.lower() in SIZES else "item_health"
        self._exceedsMost = name.endswith(("small", "mega")) or self.hasFlag("mega")
        if self.hasFlag("mega") or self.hasFlag("small"):
            name = "item_health_mega" if self.hasFlag("mega") else "item_health_small"
        self.count = self.count or self.gameRule(name)

    def giveTo(self, player: Entity) -> bool:
        most = player.maxHealth * (2 if self._exceedsMost else 1)
        if getattr(player, "health", most) >= most:
            return False
        player.health = min(player.health + self.count, most)
        return True
