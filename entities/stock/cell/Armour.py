from stock.Item import Item
from stock.StockEntity import Entity

MOST = 200
POINTS = {
    "item_armor1": 100,
    "item_armor2": 150,
    "item_armorinv": 200,
    "item_armor_shard": 5,
    "item_armor_jacket": 25,
    "item_armor_combat": 50,
    "item_armor_body": 100,
}


class Armour(Item):
    """Adds `count` to a player's armour."""

    def giveTo(self, player: Entity) -> bool:
        if getattr(player, "armour", MOST) >= MOST:
            return False
        points = self.count or POINTS.get(self.classname.lower(), 50)
        player.armour = max(0, min(player.armour + points, MOST))
        return True
