import random
from typing import Any

import cellwright
from cellwright import Vector3
from cellwright.gameplay.calls import warn
from cellwright.gameplay.state import state
from stock import effects
from stock.StockEntity import UNIT, Entity, isAlive, isPlayer
from stock.Trigger import Trigger

TELEFRAG_DAMAGE = 100_000
OPEN_SECONDS = 0.2


@cellwright.onReal
def _send_from_afar(traveller: Entity, gate: Entity, destination: Entity, when: float) -> None:
    """It may have touched the gate again while this was on its way."""
    if when > getattr(traveller, "_lastSentAt", -1) and gate.isInReach and destination.isInReach:
        traveller._lastSentAt = cellwright.time()
        gate.send(traveller, destination)


@cellwright.onReal
def _telefrag(destination: Entity, traveller: Entity, low: Vector3, high: Vector3) -> None:
    """Only the destination's cell is sure to know who stands there."""
    for victim in cellwright.entitiesInBox(low, high, destination.spaceID):
        if victim is not traveller and isAlive(victim) and victim.physics.solid == "box":
            cellwright.damage(victim, TELEFRAG_DAMAGE, traveller, meansOfDeath="telefrag")


class TriggerTeleport(Trigger):
    """Sends the living to its `target`, and kills whoever stands there."""

    editor: dict[str, object] = {"flags": {1: "Players only", 2: "Silent"}}
    clockAttributes = ("_openUntil",)

    def onSetUp(self) -> None:
        super().onSetUp()
        waits = self.targetname and self.gameRule("waitsWhenNamed")
        self._openUntil = -1.0 if waits or self.hasFlag("spectators") else float("inf")

    def onLevelReady(self) -> None:
        if not cellwright.named(self.target, self.spaceID):
            warn(self, f"it leads nowhere, since nothing is named {self.target!r}")

    def onUse(self, other: Entity = None, activator: Entity = None, *details: Any) -> None:
        until = cellwright.time() + max(OPEN_SECONDS, state.tick_seconds)
        self._openUntil = max(self._openUntil, until)
        # Those who wait inside may be asleep, and so touch nothing.
        physics = self.physics
        for waiting in cellwright.entitiesInBox(physics.absMins, physics.absMaxs, self.spaceID):
            if not self.isDestroyed and isAlive(waiting) and waiting.physics.moveType == "walk":
                self.onTouch(waiting)

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if cellwright.time() > self._openUntil or not isAlive(other):
            return
        if self.hasFlag("playersOnly") and not isPlayer(other):
            return
        if destinations := cellwright.named(self.target, self.spaceID):
            if other.isGhost:
                _send_from_afar(other, self, random.choice(destinations), cellwright.time())
            else:
                self.send(other, random.choice(destinations))

    def send(self, traveller: Entity, destination: Entity) -> None:
        """It runs on the traveller's cell."""
        arrival = destination.position + (0, self.gameRule("exitHeight") * UNIT, 0)
        if not self.hasFlag("silent"):
            effects.show("TeleportFlash", self, traveller.position)
            effects.show("TeleportFlash", self, arrival)
        physics, yaw = traveller.physics, destination.yaw
        speed = self.gameRule("exitSpeed") * UNIT if isPlayer(traveller) else 0
        ahead = cellwright.forward(destination) * (speed, 0, speed)
        inside = Vector3([min(UNIT, size / 4) for size in physics.maxs - physics.mins])
        low, high = arrival + physics.mins + inside, arrival + physics.maxs - inside
        traveller.teleport(None, arrival, (0, 0, yaw))
        traveller.velocity = ahead
        _telefrag(destination, traveller, low, high)
