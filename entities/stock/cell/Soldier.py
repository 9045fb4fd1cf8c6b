from stock import weapons
from stock.Monster import Monster
from stock.StockEntity import UNIT, Entity

HEALTH = {"monster_soldier_light": 20, "monster_soldier_ss": 40}


class Soldier(Monster):
    """A monster with a shotgun."""

    maxHealth = 30
    attackRange = 500 * UNIT
    attackSeconds = 1.5

    def onSetUp(self) -> None:
        self.maxHealth = HEALTH.get(self.classname.lower(), self.maxHealth)
        super().onSetUp()

    def attack(self, enemy: Entity) -> None:
        self.playSound("weapon/shotgun")
        weapons.shoot(self, "shotgun", *self.aimAt(enemy), scale=0.5)
