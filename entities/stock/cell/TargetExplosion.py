from typing import Any

import cellwright
from stock import effects
from stock.StockEntity import UNIT, Entity, StockEntity


class TargetExplosion(StockEntity):
    """Explodes for `dmg` when it is used, after its `delay`, and then fires its targets."""

    dmg: int
    delay: float

    def onSetUp(self) -> None:
        super().onSetUp()
        self._fuse, self.delay = self.delay, 0
        self._isLit = False

    def onUse(self, other: Entity = None, activator: Entity = None, *details: Any) -> None:
        if self._fuse <= 0:
            self.explode(activator)
        elif not self._isLit:
            self._isLit = True
            cellwright.later(self, self._fuse, self.explode, activator)

    def explode(self, activator: Entity = None) -> None:
        self._isLit = False
        radius = (max(self.dmg, 0) + 40) * UNIT
        effects.show("Explosion", self, self.position, radius=radius)
        cellwright.radiusDamage(self, self.dmg, radius, activator, meansOfDeath="explosion")
        if not self.isDestroyed:
            cellwright.useTargets(self, activator)
