from stock.StockEntity import StockEntity


class StockVisible(StockEntity):
    """One that clients see and hear."""

    model: str
    frame: int
    skin: int
    effects: int
    renderFlags: int
    loopSound: str

    editor = {"hidden": ("loopSound", "renderFlags")}

    def onSetUp(self) -> None:
        super().onSetUp()
        if self.physics.brushModel is not None:
            self.model = f"*{self.physics.brushModel}"

    def playSound(self, name: str, volume: float = 1) -> None:
        if name:
            self.allClients.onSound(name, volume)

    def playEvent(self, name: str, value: int = 0) -> None:
        self.allClients.onEvent(name, value)
