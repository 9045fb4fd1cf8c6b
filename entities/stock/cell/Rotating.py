from math import radians

import cellwright
from stock.Mover import Mover
from stock.StockEntity import Entity


class Rotating(Mover):
    """Turns about its origin at `speed` degrees a second."""

    editor = {"flags": {1: "Start on", 2: "Reverse", 4: "X axis", 8: "Y axis", 16: "Hurts"}}
    moveSound = "rotating/move"

    def onSetUp(self) -> None:
        super().onSetUp()
        self.isTurning = False
        # One that nothing can switch on would be of no use at rest.
        if self.hasFlag("startOn") or self.gameRule("alwaysOn") or not self.targetname:
            self.setTurning(True)

    @cellwright.onReal
    def setTurning(self, is_on: bool) -> None:
        # The editors' angles go the other way round from ours.
        rate = -radians(self.speed) * is_on * (-1 if self.hasFlag("reverse") else 1)
        axis = 1 if self.hasFlag("aboutX") else 0 if self.hasFlag("aboutY") else 2
        self.angularVelocity = [rate if each == axis else 0 for each in range(3)]
        self.isTurning = is_on
        self.loopSound = self.moveSound if is_on else ""

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        self.setTurning(cellwright.switched(self.isTurning, useType, value))

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if self.isTurning and self.hasFlag("hurts") and other is not None and other.takeDamage:
            self.crush(other)

    def onBlocked(self, other: Entity) -> None:
        if not self.hasFlag("noDamage"):
            self.crush(other)
