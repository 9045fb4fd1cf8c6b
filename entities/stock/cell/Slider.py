from typing import Any

import cellwright
from cellwright import Vector3
from cellwright.gameplay.calls import living
from stock.Mover import Mover
from stock.StockEntity import Entity

# The spawnflags that make a use-target, under every profile.
USE_DISABLED = 32768
USE_MODES = {65536: "press", 131072: "toggle", 262144: "hold"}


class Slider(Mover):
    """A mover with two ends: what doors, buttons and plats share."""

    wait: float
    lip: float
    health: int
    phase: str  # "closed", "opening", "open" or "closing"
    isLocked: bool
    _turnedAt: float

    editor = {"hidden": ("phase", "loopSound", "renderFlags"), "flags": USE_MODES}
    alwaysActive = True
    # The signal that its targets are sent as it enters each phase.
    notifications: dict[str, str] = {}

    def onSetUp(self) -> None:
        super().onSetUp()
        self.closedAt, self.openAt = self.findEnds()
        self.teleport(None, self.closedAt)
        self.maxHealth = self.health
        self.takeDamage = self.health > 0
        self._activator: Entity = None
        self._closeCall = 0
        self._isHeld = False
        for bit, mode in USE_MODES.items():
            if self.spawnflags & bit and not self.spawnflags & USE_DISABLED:
                self.useMode = mode

    def findEnds(self) -> tuple[Vector3, Vector3]:
        size = self.physics.maxs - self.physics.mins
        length = size.dot([abs(each) for each in self.moveDirection]) - self.toMetres(self.lip)
        return self.drawnAt, self.drawnAt + self.moveDirection * length

    def staysOpen(self) -> bool:
        return self.wait < 0 or self.useMode == "toggle"

    def _legs(self, is_opening: bool) -> list[tuple[Entity, Vector3, float]]:
        """A part without ends of its own keeps its place beside the leader."""
        legs = []
        for part in self.livingParts():
            guide = part if isinstance(part, Slider) else self
            end = guide.openAt if is_opening else guide.closedAt
            legs.append((part, end + (part.drawnAt - guide.drawnAt), self.toMetres(guide.speed)))
        return legs

    def _enter(self, phase: str) -> None:
        for part in self.livingParts():
            if isinstance(part, Slider):
                part._setPhase(phase)
        for part in self.livingParts():
            if isinstance(part, Slider) and not part.isDestroyed:
                part._tellPhase(phase, living(self._activator))

    # A team moves between cells as one, but may have been spawned on several.
    @cellwright.onReal
    def _setPhase(self, phase: str) -> None:
        self.phase = phase

    @cellwright.onReal
    def _tellPhase(self, phase: str, activator: Entity) -> None:
        self.onPhase(phase, activator)

    def onPhase(self, phase: str, activator: Entity = None) -> None:
        """For every part."""
        if self.target and phase in self.notifications:
            cellwright.sendSignal(self, self.target, self.notifications[phase], activator)

    def _closeLater(self) -> None:
        cellwright.cancelLater(self._closeCall)
        if not self.staysOpen() and not self._isHeld:
            self._closeCall = cellwright.later(self, self.wait, self.startClosing)

    @cellwright.onReal
    def startOpening(self, activator: Entity = None) -> None:
        """One that is open already stays so for another `wait`."""
        leader = self.leader()
        if leader is not self and isinstance(leader, Slider):
            leader.startOpening(activator)
        elif self.isLocked or leader is not self:
            return
        elif self.phase == "open":
            self._closeLater()
        elif self.phase != "opening":
            self._activator = activator
            self.travel(self._legs(True))
            self._enter("opening")

    @cellwright.onReal
    def startClosing(self, activator: Entity = None) -> None:
        leader = self.leader()
        if leader is not self and isinstance(leader, Slider):
            leader.startClosing(activator)
        elif leader is self and self.phase in ("open", "opening"):
            cellwright.cancelLater(self._closeCall)
            self.travel(self._legs(False))
            self._enter("closing")

    @cellwright.onReal
    def toggle(self, activator: Entity = None) -> None:
        if self.phase in ("closed", "closing"):
            self.startOpening(activator)
        elif not self.isLocked:
            self.startClosing(activator)

    def onArrived(self) -> None:
        if self.phase == "opening":
            self._closeLater()
            self._enter("open")
        else:
            self._enter("closed")

    @cellwright.onReal
    def lock(self, activator: Entity = None) -> None:
        self.isLocked = True

    @cellwright.onReal
    def unlock(self, activator: Entity = None) -> None:
        self.isLocked = False

    @cellwright.onReal
    def toggleLock(self, activator: Entity = None) -> None:
        self.isLocked = not self.isLocked

    def togglesOnUse(self) -> bool:
        return bool(self.useMode == "toggle")

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        is_off = useType == cellwright.USE_OFF or (useType == cellwright.USE_SET and not value)
        if self.useMode == "hold" and other is activator and other is not None:
            self.leader()._isHeld = not is_off
        if is_off:
            self.startClosing(activator)
        elif useType == cellwright.USE_TOGGLE and self.togglesOnUse():
            self.toggle(activator)
        else:
            self.startOpening(activator)

    def onDie(self, inflictor: Entity = None, attacker: Entity = None, *details: Any) -> None:
        self.health = self.maxHealth
        self.startOpening(attacker)

    def turnBack(self) -> None:
        """Once in a tick, however many parts are blocked."""
        leader, now = self.leader(), cellwright.time()
        if isinstance(leader, Slider) and getattr(leader, "_turnedAt", None) != now:
            leader._turnedAt = now
            leader.toggle(living(leader._activator))


LOCK_COMMANDS = {"Lock": "lock", "Unlock": "unlock", "UnLock": "unlock", "LockToggle": "toggleLock"}
