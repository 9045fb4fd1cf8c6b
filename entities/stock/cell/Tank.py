from stock import weapons
from stock.Monster import Monster
from stock.StockEntity import UNIT, Entity

LEAST_ROCKET_RANGE = 6


class Tank(Monster):
    """A slow, heavy monster with rockets, and a chaingun for close by."""

    editor = {"size": ((-32, -32, -16), (32, 32, 72))}
    bodyMins = (-1.0, -0.5, -1.0)
    bodyMaxs = (1.0, 2.25, 1.0)
    maxHealth = 750
    gibHealth = -200
    mass = 500
    attackRange = 1000 * UNIT
    attackSeconds = 2
    runSpeed = 2

    def attack(self, enemy: Entity) -> None:
        is_far = self.position.distTo(enemy.position) > LEAST_ROCKET_RANGE
        name = "rocketlauncher" if is_far else "chaingun"
        self.playSound(f"weapon/{name}")
        weapons.shoot(self, name, *self.aimAt(enemy), scale=0.5 if is_far else 1)
