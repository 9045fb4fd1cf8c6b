import random
from typing import Any

import cellwright
from stock.StockEntity import Entity, isMonster, isPlayer
from stock.Trigger import Trigger


class TriggerMultiple(Trigger):
    """Fires its targets when it is touched, used or shot, once in each `wait`."""

    wait: float
    health: int

    editor = {"flags": {1: "Monsters too (Quake: no touch)", 2: "Not players", 4: "Off until used"}}
    clockAttributes = ("_readyAt",)

    def onSetUp(self) -> None:
        super().onSetUp()
        self.isOn = not self.hasFlag("startOff")
        self._readyAt = 0.0
        has_angle = self.keys.get("angle", "0").strip() not in ("0", "-1", "-2")
        self._checksFacing = has_angle and self.gameRule("checksFacing")
        self.maxHealth = self.health
        self.takeDamage = self.health > 0
        if self.takeDamage:
            self.takeVolume("brush")
            self.physics.contents = cellwright.CONTENTS_CORPSE  # only shots stop at it

    def admits(self, other: Entity) -> bool:
        if isPlayer(other):
            is_wanted = not self.hasFlag("noPlayers")
        else:
            is_wanted = isMonster(other) and self.hasFlag("monsters")
        if is_wanted and self._checksFacing:
            return bool(cellwright.forward(other).dot(self.moveDirection) >= 0)
        return is_wanted

    def fireTargets(self, activator: Entity) -> None:
        if not self.isOn or cellwright.time() < self._readyAt - 1e-6:
            return
        self._readyAt = cellwright.time() + self.wait + random.uniform(-self.random, self.random)
        if self.wait < 0:
            self.isOn = False
            cellwright.later(self, 0, self.destroy)
            self._readyAt = float("inf")
        cellwright.useTargets(self, activator)

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if not self.maxHealth and self.admits(other):
            self.fireTargets(other)

    def onUse(
        self,
        other: Entity = None,
        activator: Entity = None,
        useType: int = cellwright.USE_TOGGLE,
        value: int = 0,
    ) -> None:
        if useType == cellwright.USE_OFF or not self.isOn:
            self.isOn = useType != cellwright.USE_OFF
        else:
            self.fireTargets(activator)

    def onDie(self, inflictor: Entity = None, attacker: Entity = None, *details: Any) -> None:
        self.health = self.maxHealth
        self.fireTargets(attacker)
