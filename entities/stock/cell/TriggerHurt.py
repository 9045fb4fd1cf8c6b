import cellwright
from stock.pacing import Doses
from stock.StockEntity import Entity
from stock.Trigger import Trigger


class TriggerHurt(Trigger):
    """Deals `dmg` at intervals to each who is in it."""

    dmg: int

    editor = {"flags": {1: "Start off", 2: "Toggle", 8: "No protection", 16: "Once a second"}}

    def onSetUp(self) -> None:
        super().onSetUp()
        self.isOn = not self.hasFlag("startOff")
        self._doses = Doses(1 if self.hasFlag("slow") else self.gameRule("interval"))

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if self.isOn and other.takeDamage and (doses := self._doses.owed(other)):
            means = "unprotected hurt" if self.hasFlag("noProtection") else "hurt"
            cellwright.damage(other, self.dmg * doses, self, meansOfDeath=means)

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        toggles = self.hasFlag("toggle") or self.gameRule("alwaysToggles")
        if toggles or not self.isOn or useType != cellwright.USE_TOGGLE:
            self.isOn = cellwright.switched(self.isOn, useType, value)
