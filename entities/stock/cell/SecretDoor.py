from typing import Any

import cellwright
from cellwright import Vector3
from stock.Mover import Mover
from stock.StockEntity import Entity

PAUSE_SECONDS = 1


class SecretDoor(Mover):
    """When it is shot or used, it steps aside, and then slides along its angle."""

    wait: float
    t_width: float
    t_length: float

    editor = {"flags": {1: "Open once", 2: "First left", 4: "First down", 8: "Not shootable"}}
    alwaysActive = True
    crushSeconds = 0.5
    startSound, moveSound, stopSound = "door/start", "door/move", "door/stop"

    def onSetUp(self) -> None:
        super().onSetUp()
        ahead = self.moveDirection
        aside = Vector3(ahead.z, 0, -ahead.x) * (-1 if self.hasFlag("left") else 1)
        aside = Vector3(0, -1, 0) if self.hasFlag("down") else aside
        size = self.physics.maxs - self.physics.mins
        self._corner = self.drawnAt + aside * (self.toMetres(self.t_width) or abs(size.dot(aside)))
        self._end = self._corner + ahead * (self.toMetres(self.t_length) or abs(size.dot(ahead)))
        self._route: list[tuple[Vector3, float]] = []  # each point, and the pause before it
        self._isBusy = False
        is_shot = not self.targetname or self.hasFlag("alwaysShot")
        self.takeDamage = is_shot and not self.hasFlag("noShot")

    def absorbDamage(self, amount: float, attacker: Entity = None) -> float:
        self.onUse(attacker, attacker)
        return 0

    def onUse(self, other: Entity = None, activator: Entity = None, *details: Any) -> None:
        if self._isBusy:
            return
        self._isBusy = True
        self._route = [(self._end, PAUSE_SECONDS)]
        if self.wait >= 0 and not self.hasFlag("once"):
            self._route += [(self._corner, self.wait), (self.drawnAt, PAUSE_SECONDS)]
        self._goTo(self._corner)
        cellwright.useTargets(self, activator)

    def _goTo(self, point: Vector3) -> None:
        shift, speed = point - self.drawnAt, self.toMetres(self.speed)
        self.travel([(part, part.drawnAt + shift, speed) for part in self.livingParts()])

    def onArrived(self) -> None:
        if self._route:
            point, pause = self._route.pop(0)
            cellwright.later(self, pause, self._goTo, point)
        else:
            self._isBusy = self.position.distTo(self.drawnAt) > 1e-3
