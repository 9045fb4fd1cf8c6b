from stock import weapons
from stock.Item import Item
from stock.StockEntity import Entity


class Weapon(Item):
    """The weapon `item`, with `count` rounds. A player who lacked it changes to it."""

    def onSetUp(self) -> None:
        super().onSetUp()
        name = self.classname.lower().removeprefix("weapon_")
        self.item = self.item or (name if name in weapons.GUNS else "shotgun")

    def giveTo(self, player: Entity) -> bool:
        if not hasattr(player, "giveItem"):
            return False
        is_new: bool = player.giveItem(self.item, 1, most=1)
        gun = weapons.GUNS.get(self.item)
        if gun is None:
            return is_new
        if is_new:
            player.weapon = self.item
        most, count = weapons.AMMO.get(gun.ammo, (0, 0))
        return player.giveItem(gun.ammo, self.count or count, most) or is_new
