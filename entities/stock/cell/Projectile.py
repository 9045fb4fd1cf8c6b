import cellwright
from cellwright import Vector3
from stock import effects
from stock.callbacks import Subclassable
from stock.StockEntity import UNIT, Entity

# A blast starts this far off the surface, so that its lines of sight do not start in the wall.
CLEARANCE = 0.05


class Projectile(Subclassable):
    """Flies along its direction, with no Python until it hits or its fuse ends.

    It needs no profile, so it spares itself StockEntity's setting up.
    """

    owner: Entity
    power: float
    velocity: Vector3

    alwaysActive = True
    # Said outright, which is quicker to read for every blast and player that asks.
    takeDamage = False
    useMode = None
    flight = "missile"
    meansOfDeath = ""
    speed: float = 0  # map units a second
    fuse: float = 0
    directDamage: float = 0
    splashDamage: float = 0
    splashRadius: float = 0  # map units

    def onSetUp(self) -> None:
        physics = self.physics
        physics.moveType = self.flight
        physics.clipMask = cellwright.MASK_SHOT
        physics.owner = self.owner or self._launcher()
        if not self.velocity.lengthSquared:
            self.velocity = self.launchVelocity()
        cellwright.later(self, self.fuse, self.explode)

    def _launcher(self) -> Entity:
        """One with no owner still gets out of the actor in which it starts."""
        here = self.position
        around = cellwright.trace(here, here, ignore=self, mask=cellwright.CONTENTS_BODY)
        return around.entity

    def onSpawn(self) -> None:
        pass

    def launchVelocity(self) -> Vector3:
        velocity: Vector3 = cellwright.forward(self) * (self.speed * UNIT)
        return velocity

    def explode(self, victim: Entity = None, contact: Entity = None) -> None:
        """`victim` takes the direct damage in place of the splash."""
        owner, power, point = self.owner, self.power, self.position.copy()
        if contact is not None:
            point = contact.point + contact.normal * CLEARANCE
        if victim is not None and self.directDamage and victim.takeDamage:
            cellwright.damage(
                victim,
                self.directDamage * power,
                owner,
                self,
                direction=cellwright.forward(self),
                point=point,
                meansOfDeath=self.meansOfDeath,
            )
        if self.isDestroyed:
            return
        radius = self.splashRadius * UNIT
        effects.show("Explosion", self, point, radius=radius)
        cellwright.radiusDamage(
            self,
            self.splashDamage * power,
            radius,
            owner,
            ignore=victim if self.directDamage else None,
            position=point,
            meansOfDeath=f"{self.meansOfDeath} splash",
        )
        if not self.isDestroyed:
            self.destroy()
