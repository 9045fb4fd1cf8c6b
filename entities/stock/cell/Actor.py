import cellwright
from cellwright import Vector3
from stock import effects
from stock.StockEntity import Entity
from stock.StockVisible import StockVisible

CORPSE_HEIGHT = 0.5


class Actor(StockVisible):
    """What players and monsters share: they walk, bleed and leave a corpse."""

    health: int
    maxHealth: int

    takeDamage = True
    mass = 200
    bodyMins = (-0.5, -0.75, -0.5)
    bodyMaxs = (0.5, 1.0, 0.5)
    gibHealth = -40

    def standUp(self, clip_mask: int) -> None:
        physics = self.physics
        physics.mins, physics.maxs = self.bodyMins, self.bodyMaxs
        physics.solid = "box"
        physics.contents = cellwright.CONTENTS_BODY
        physics.clipMask = clip_mask
        physics.moveType = "walk"

    def lieDown(self) -> None:
        """Shots still hit it, but it is in nobody's way."""
        physics = self.physics
        physics.wishVelocity = (0, 0, 0)
        physics.maxs = (self.bodyMaxs[0], self.bodyMins[1] + CORPSE_HEIGHT, self.bodyMaxs[2])
        physics.contents = cellwright.CONTENTS_CORPSE
        physics.clipMask = cellwright.MASK_SOLID

    def onCorpseHit(
        self,
        attacker: Entity = None,
        damage: float = 0,
        point: Vector3 | None = None,
        meansOfDeath: str = "",
    ) -> None:
        if self.health <= self.gibHealth:
            self.gib()

    def gib(self) -> None:
        effects.throwGibs(self)
        self.takeDamage = False

    def hasLeftTheLevel(self) -> bool:
        level = cellwright.levelOf(self.spaceID)
        return level is not None and self.position.y < level.mins[1] - 50
