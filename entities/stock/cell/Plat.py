import cellwright
from cellwright import Vector3
from stock.Slider import Slider
from stock.StockEntity import UNIT, Entity, isPlayer
from stock.TouchField import addField

INSET = 25 * UNIT


class Plat(Slider):
    """A lift. It is drawn at the top, and waits at the bottom for a player."""

    height: float

    boxMins = (-1.5, -2.0, -1.5)
    boxMaxs = (1.5, 0.0, 1.5)
    startSound, moveSound, stopSound = "plat/start", "plat/move", "plat/stop"
    commands = {"Open": "startOpening", "Close": "startClosing"}

    def onSetUp(self) -> None:
        super().onSetUp()
        self._awaitsUse = bool(self.targetname) and self.gameRule("waitsWhenNamed")
        if self._awaitsUse:
            self.phase = "open"
            self.teleport(None, self.openAt)

    def findEnds(self) -> tuple[Vector3, Vector3]:
        own_height = self.physics.maxs.y - self.physics.mins.y
        drop = abs(self.toMetres(self.height) or own_height - self.toMetres(self.lip))
        return self.drawnAt - (0, drop, 0), self.drawnAt

    def onTeamReady(self) -> None:
        """The field is the column through which its top moves."""
        mins, maxs = self.physics.mins, self.physics.maxs
        x, z = (min(INSET, (maxs[axis] - mins[axis] - UNIT) / 2) for axis in (0, 2))
        low = self.closedAt + (mins.x + x, maxs.y, mins.z + z)
        high = self.openAt + (maxs.x - x, maxs.y + 8 * UNIT, maxs.z - z)
        addField(self, low, high, self.onNeared)

    @cellwright.onReal
    def onNeared(self, other: Entity) -> None:
        if self.phase in ("closed", "open") and not self._awaitsUse and isPlayer(other):
            if other.position.y > self.physics.absMaxs.y:
                self.startOpening(other)

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        if self._awaitsUse:
            self._awaitsUse = False
            self.startClosing(activator)
        else:
            super().onUse(other, activator, useType, value)

    def onBlocked(self, other: Entity) -> None:
        self.crush(other)
        if not self.isDestroyed:
            self.turnBack()
