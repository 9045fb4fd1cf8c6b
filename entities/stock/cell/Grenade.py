import cellwright
from cellwright import Vector3
from stock.Projectile import Projectile
from stock.StockEntity import UNIT, Entity, isAlive


class Grenade(Projectile):
    """Bounces, and explodes after 2.5 seconds or on touching an actor."""

    flight = "bounce"
    meansOfDeath = "grenade"
    speed = 600
    lift: float = 200
    fuse = 2.5
    splashDamage = 120
    splashRadius = 160

    def launchVelocity(self) -> Vector3:
        lift = self.lift * UNIT if cellwright.gravity(self.spaceID) else 0
        return super().launchVelocity() + (0, lift, 0)

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if contact is not None and contact.isSky:
            self.destroy()
        elif isAlive(other) and other.takeDamage and other.physics.solid == "box":
            self.explode(other, contact)
        else:
            self.allClients.onSound("grenade/bounce", 1)
