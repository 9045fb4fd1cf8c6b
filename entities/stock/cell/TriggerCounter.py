from typing import Any

import cellwright
from stock.StockEntity import Entity, StockEntity


class TriggerCounter(StockEntity):
    """Fires its targets once, when it has been used `count` times."""

    count: int

    editor = {"solid": False}

    def onSetUp(self) -> None:
        super().onSetUp()
        self.physics.solid = "none"

    def onUse(self, other: Entity = None, activator: Entity = None, *details: Any) -> None:
        if self.count > 0:
            self.count -= 1
            if self.count == 0:
                cellwright.useTargets(self, activator)
