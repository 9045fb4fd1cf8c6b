import cellwright
from stock.StockEntity import Entity
from stock.StockVisible import StockVisible


class Speaker(StockVisible):
    """Plays `noise` once when it is used, or switches it on and off as a loop."""

    noise: str
    volume: float

    editor = {"flags": {1: "Looped, on", 2: "Looped, off"}}

    def onSetUp(self) -> None:
        super().onSetUp()
        if self.hasFlag("loopOn"):
            self.loopSound = self.noise

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        if self.hasFlag("loopOn") or self.hasFlag("loopOff"):
            is_on = cellwright.switched(bool(self.loopSound), useType, value)
            self.loopSound = self.noise if is_on else ""
        elif useType != cellwright.USE_OFF:
            self.playSound(self.noise, self.volume or 1)
