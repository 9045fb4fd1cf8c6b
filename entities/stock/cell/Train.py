import cellwright
from cellwright import Vector3
from cellwright.gameplay.calls import living, warn
from stock.Mover import Mover
from stock.PathCorner import cornerNamed
from stock.StockEntity import Entity


class Train(Mover):
    """Follows path corners, from the one that it targets."""

    editor = {"flags": {1: "Start on", 2: "Toggle", 4: "No damage"}}
    crushSeconds = 0.5
    startSound, moveSound, stopSound = "train/start", "train/move", "train/stop"

    def onSetUp(self) -> None:
        super().onSetUp()
        self.isRunning = False
        self._corner: Entity = None  # the one that it is at, or is making for
        self._isAtCorner = True
        self._departure = 0
        self._activator: Entity = None

    def _shiftTo(self, corner: Entity) -> Vector3:
        lead = self.physics.mins if self.gameRule("leadsByCorner") else Vector3(0, 0, 0)
        shift: Vector3 = corner.position - lead - self.drawnAt
        return shift

    def _jumpTo(self, corner: Entity) -> None:
        for part in self.livingParts():
            part.teleport(None, part.drawnAt + self._shiftTo(corner))

    def onTeamReady(self) -> None:
        self._corner = cornerNamed(self.target, self.spaceID)
        if self._corner is None:
            warn(self, f"it stays put, since no path_corner is named {self.target!r}")
            return
        self._jumpTo(self._corner)
        waits = self.targetname and self.gameRule("waitsWhenNamed") and not self.hasFlag("startOn")
        if self.isRunning or not waits:
            self.startRunning()

    @cellwright.onReal
    def startRunning(self) -> None:
        self.isRunning = True
        cellwright.cancelLater(self._departure)
        self._departure = cellwright.later(self, 0, self._depart)

    @cellwright.onReal
    def stopRunning(self) -> None:
        self.isRunning = False
        cellwright.cancelLater(self._departure)
        self.halt()

    def _nextCorner(self) -> Entity:
        """None at the end of the path, or where it is broken."""
        here = living(self._corner)
        if here is None or not self._isAtCorner:
            return here
        there = here.nextCorner()
        if there is None and here.target:
            warn(self, f"it stops, since no path_corner is named {here.target!r}")
        elif there and there.position == here.position and not (here.wait or there.wait):
            warn(self, f"it stops, since its leg from {here.targetname!r} has no length")
            return None
        elif here.speed > 0:
            self.speed = here.speed
        return there

    def _depart(self) -> None:
        corner = self._nextCorner()
        if corner is None:
            self.isRunning = False
            return
        self._corner, self._isAtCorner = corner, False
        if corner.hasFlag("teleport"):
            self._jumpTo(corner)
            self._isAtCorner = True
            self.startRunning()
        else:
            shift, speed = self._shiftTo(corner), self.toMetres(self.speed)
            self.travel([(part, part.drawnAt + shift, speed) for part in self.livingParts()])

    def onArrived(self) -> None:
        self._isAtCorner = True
        corner = living(self._corner)
        if corner is None or corner.wait < 0:
            self.isRunning = False
        elif corner.wait:
            self._departure = cellwright.later(self, corner.wait, self._depart)
        else:
            self._depart()
        for receiver in cellwright.named(corner.pathtarget, self.spaceID) if corner else ():
            cellwright.use(receiver, corner, self._activator)

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        leader = self.leader()
        if not isinstance(leader, Train):
            return
        leader._activator = activator
        toggles = useType == cellwright.USE_TOGGLE and leader.hasFlag("toggle")
        if leader.isRunning and (toggles or useType == cellwright.USE_OFF):
            leader.stopRunning()
        elif not leader.isRunning and useType != cellwright.USE_OFF:
            leader.startRunning()

    def onBlocked(self, other: Entity) -> None:
        if not self.hasFlag("noDamage"):
            self.crush(other)
