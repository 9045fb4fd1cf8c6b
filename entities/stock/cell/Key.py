from stock.Item import Item
from stock.StockEntity import Entity

NAMES = {"item_key1": "silver key", "item_key2": "gold key"}


class Key(Item):
    """Opens the doors whose `key` is its `item`. A player carries one of each."""

    def onSetUp(self) -> None:
        super().onSetUp()
        name = self.classname.lower()
        self.item = self.item or NAMES.get(name, name)

    def giveTo(self, player: Entity) -> bool:
        return hasattr(player, "giveItem") and player.giveItem(self.item, 1, most=1)
