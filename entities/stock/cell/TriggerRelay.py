import cellwright
from stock.StockEntity import Entity, StockEntity


class TriggerRelay(StockEntity):
    """Passes a use on to its targets, after its `delay`."""

    wait: float
    delay: float

    editor = {"solid": False}

    def onSetUp(self) -> None:
        super().onSetUp()
        if self.classname.lower() == "target_delay":
            self.delay = self.delay or self.wait or 1

    def onLevelReady(self) -> None:
        if self.classname.lower() == "trigger_always":
            cellwright.later(self, 0, cellwright.useTargets, self)

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        cellwright.useTargets(self, activator, useType, value)
