from stock import weapons
from stock.Monster import Monster
from stock.StockEntity import UNIT, Entity

MELEE_RANGE = 120 * UNIT


class Ogre(Monster):
    """A big monster that lobs grenades, and strikes from close by."""

    editor = {"size": ((-32, -32, -24), (32, 32, 64))}
    bodyMins = (-1.0, -0.75, -1.0)
    bodyMaxs = (1.0, 2.0, 1.0)
    maxHealth = 200
    gibHealth = -80
    attackRange = 500 * UNIT
    attackSeconds = 2
    runSpeed = 3
    meleeDamage = 20

    def attack(self, enemy: Entity) -> None:
        if self.position.distTo(enemy.position) <= MELEE_RANGE:
            super().attack(enemy)
        else:
            self.playSound("weapon/grenadelauncher")
            weapons.shoot(self, "grenadelauncher", *self.aimAt(enemy), scale=1 / 3)
