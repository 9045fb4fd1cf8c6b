from collections.abc import Sequence
from typing import Any

import cellwright
from cellwright import Vector3
from cellwright.gameplay import names
from stock.pacing import Doses
from stock.StockEntity import Entity
from stock.StockVisible import StockVisible

LEAST_SPEED = 0.001


class Mover(StockVisible):
    """A brush that pushes. Those with one `team` move, and are blocked, as one.

    The first in the level leads, and takes the decisions for all of `parts`.
    """

    speed: float
    dmg: int
    team: str

    # For one that has no brushes.
    boxMins = (-1.0, -1.0, -1.0)
    boxMaxs = (1.0, 1.0, 1.0)
    crushSeconds = 0.1
    canLead = True
    startSound, moveSound, stopSound = "mover/start", "mover/move", "mover/stop"
    # A signal's name, and the method that it runs with the activator.
    commands: dict[str, str] = {}

    def onSetUp(self) -> None:
        super().onSetUp()
        self.moveDirection = self.takeHeading()
        self.takeVolume("brush", self.boxMins, self.boxMaxs)
        self.physics.contents = cellwright.CONTENTS_SOLID
        self.physics.moveType = "push"
        self.drawnAt: Vector3 = self.position.copy()
        self.teamLeader: Any = self
        self.teamParts: list[Any] = [self]
        self._isTeamed = self._isTravelling = False
        self._crushing = Doses(self.crushSeconds)
        if self.team:
            names.join(self, ("movers", self.team))

    def findTeam(self) -> list[Entity]:
        return names.members(self.spaceID, ("movers", self.team)) if self.team else [self]

    def onLevelReady(self) -> None:
        if not self._isTeamed:
            parts = sorted(self.findTeam() or [self], key=lambda part: not part.canLead)
            for part in parts:
                part._joinTeam(parts)
            parts[0]._lead()

    @cellwright.onReal
    def _joinTeam(self, parts: list[Entity]) -> None:
        self._isTeamed, self.teamLeader, self.teamParts = True, parts[0], parts
        if len(parts) > 1:
            self.physics.team = parts[0]

    @cellwright.onReal
    def _lead(self) -> None:
        """Parts on other cells each ask this, and then come to the leader's."""
        if any(part.isGhost for part in self.teamParts):
            cellwright.later(self, 0, self._lead)
        elif not getattr(self, "_hasLed", False):
            self._hasLed = True
            self.onTeamReady()

    def onTeamReady(self) -> None:
        """For the leader alone."""

    def leader(self) -> Any:
        """The next part takes over from one that was destroyed."""
        if self.teamLeader.isDestroyed:
            alike = (part for part in self.livingParts() if part.canLead)
            self.teamLeader = next(alike, self)
        return self.teamLeader

    def livingParts(self) -> list[Any]:
        return [part for part in self.teamParts if not part.isDestroyed]

    def travel(self, legs: Sequence[tuple[Entity, Vector3, float]]) -> None:
        """Sends each part to a point, at so many metres a second. Then runs `onArrived`."""
        for part, point, speed in legs:
            part.physics.moveTo(point, max(speed, LEAST_SPEED))
        self._isTravelling = True
        if not self.loopSound:
            self.playSound(self.startSound)
            self.loopSound = self.moveSound

    def halt(self) -> None:
        for part in self.livingParts():
            part.physics.stop()
        self._fallSilent()

    def _fallSilent(self) -> None:
        self._isTravelling = False
        self.loopSound = ""
        self.playSound(self.stopSound)

    def onReached(self) -> None:
        leader = self.leader()
        if leader._isTravelling and not any(part.physics.isMoving for part in self.livingParts()):
            leader._fallSilent()
            leader.onArrived()

    def onArrived(self) -> None:
        """For the leader, once every part has."""

    def crush(self, other: Entity) -> None:
        if other is None or other.isDestroyed:
            return
        if not other.takeDamage:
            if self.gameRule("removesObstacles") and other.client is None:
                other.destroy()
        elif doses := self._crushing.owed(other):
            cellwright.damage(other, self.dmg * doses, self, meansOfDeath="crush")

    def onBlocked(self, other: Entity) -> None:
        self.crush(other)

    def onSignal(
        self,
        name: str,
        arguments: dict[str, Any] | None = None,
        sender: Entity = None,
        activator: Entity = None,
    ) -> None:
        leader = self.leader()
        if name in leader.commands:
            getattr(leader, leader.commands[name])(activator)
