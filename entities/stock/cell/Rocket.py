from stock.Projectile import Projectile
from stock.StockEntity import Entity


class Rocket(Projectile):
    """Explodes on what it hits, or after 10 seconds. It vanishes into the sky."""

    meansOfDeath = "rocket"
    speed = 900
    fuse = 10
    directDamage = 100
    splashDamage = 120
    splashRadius = 120

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if contact is not None and contact.isSky:
            self.destroy()
        else:
            self.explode(other, contact)
