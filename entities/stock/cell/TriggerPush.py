from math import sqrt

import cellwright
from cellwright import Vector3
from cellwright.gameplay.bodies import centre
from cellwright.gameplay.calls import warn
from stock.StockEntity import Entity
from stock.Trigger import Trigger

PUSHED_MOVE_TYPES = ("walk", "toss", "bounce")
FASTEST = 1000.0


@cellwright.onReal
def _throw(entity: Entity, velocity: Vector3) -> None:
    entity.velocity = velocity


class TriggerPush(Trigger):
    """Throws along its angle at ten times `speed`, or in an arc that peaks at its `target`."""

    speed: float

    editor = {"flags": {1: "Once"}}

    def onSetUp(self) -> None:
        super().onSetUp()
        speed = max(-FASTEST, min(self.toMetres(self.speed) * 10, FASTEST))
        self.throwVelocity = None if self.target else self.moveDirection * speed

    @property
    def throwVelocity(self) -> Vector3 | None:
        return self._throwVelocity

    @throwVelocity.setter
    def throwVelocity(self, velocity: Vector3 | None) -> None:
        self._throwVelocity = velocity
        # Physics throws driven players itself, so that their clients can predict it.
        is_lasting = velocity is not None and not self.hasFlag("once")
        self.physics.launchVelocity = velocity if is_lasting else (0, 0, 0)

    def onLevelReady(self) -> None:
        if self.throwVelocity is not None:
            return
        peaks = cellwright.named(self.target, self.spaceID)
        gravity = cellwright.gravity(self.spaceID)
        if not peaks:
            warn(self, f"it is off, since nothing is named {self.target!r}")
            return
        way = peaks[0].position - centre(self)
        if way.y <= 0 or gravity <= 0:
            warn(self, "it is off, since an arc needs gravity, and a target above the pad")
            return
        seconds = sqrt(2 * way.y / gravity)
        self.throwVelocity = Vector3(way.x / seconds, gravity * seconds, way.z / seconds)

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if self.throwVelocity is not None and other.physics.moveType in PUSHED_MOVE_TYPES:
            if not (other.physics.isDriven and self.physics.launchVelocity.length):
                _throw(other, self.throwVelocity)
            if self.hasFlag("once"):
                self.destroy()
