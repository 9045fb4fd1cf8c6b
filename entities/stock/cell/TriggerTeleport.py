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
            self.send(other, random.choice(destinations))

    def send(self, traveller: Entity, destination: Entity) -> None:
        arrival = destination.position + (0, self.gameRule("exitHeight") * UNIT, 0)
        if not self.hasFlag("silent"):
            effects.show("TeleportFlash", self, traveller.position)
            effects.show("TeleportFlash", self, arrival)
        physics, yaw = traveller.physics, destination.yaw
        speed = self.gameRule("exitSpeed") * UNIT if isPlayer(traveller) else 0
        ahead = cellwright.forward(destination) * (speed, 0, speed)
        inside = Vector3([min(UNIT, size / 4) for size in physics.maxs - physics.mins])
        low, high = arrival + physics.mins + inside, arrival + physics.maxs - inside
        victims = cellwright.entitiesInBox(low, high, self.spaceID)
        traveller.teleport(None, arrival, (0, 0, yaw))
        traveller.velocity = ahead
        for victim in victims:
            if victim is not traveller and isAlive(victim) and victim.physics.solid == "box":
                cellwright.damage(victim, TELEFRAG_DAMAGE, traveller, meansOfDeath="telefrag")
