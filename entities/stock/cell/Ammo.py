from stock import weapons
from stock.Item import Item
from stock.StockEntity import Entity

BOXES = {
    "item_shells": ("shells", 20),
    "item_spikes": ("nails", 25),
    "item_rockets": ("rockets", 5),
    "item_cells": ("cells", 6),
    "ammo_shells": ("shells", 10),
    "ammo_shells_shotgun": ("shells", 10),
    "ammo_cells": ("cells", 50),
    "ammo_lightning": ("cells", 60),
    "ammo_slugs": ("slugs", 10),
    "ammo_rockets": ("rockets", 5),
    "ammo_grenades": ("rockets", 5),
}


class Ammo(Item):
    """A box of `count` rounds of `item`."""

    editor = {"flags": {1: "Large (Quake)"}}

    def onSetUp(self) -> None:
        super().onSetUp()
        item, count = BOXES.get(self.classname.lower(), ("bullets", 50))
        self.item = self.item or item
        self.count = self.count or count * (2 if self.hasFlag("large") else 1)

    def giveTo(self, player: Entity) -> bool:
        most, _ = weapons.AMMO.get(self.item, (None, 0))
        return hasattr(player, "giveItem") and player.giveItem(self.item, self.count, most)
