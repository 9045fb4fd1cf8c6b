import cellwright
from stock.Mover import Mover
from stock.StockEntity import Entity


class Wall(Mover):
    """A solid brush. In a `team`, it goes where the leader goes."""

    editor = {"flags": {1: "Appears when used (Quake 2)", 2: "Toggle", 4: "Start on"}}
    canLead = False

    def onSetUp(self) -> None:
        super().onSetUp()
        self._comesAndGoes = any(map(self.hasFlag, ("startHidden", "toggle", "startOn")))
        if self._comesAndGoes and not self.hasFlag("startOn"):
            self.physics.linked = False

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        physics = self.physics
        if not self._comesAndGoes:
            self.frame = int(cellwright.switched(bool(self.frame), useType, value))
        elif self.hasFlag("toggle") or self.hasFlag("startOn") or not physics.linked:
            physics.linked = cellwright.switched(physics.linked, useType, value)

    def onBlocked(self, other: Entity) -> None:
        if self.leader() is not self:
            self.leader().onBlocked(other)
