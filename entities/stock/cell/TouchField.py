from collections.abc import Callable

import cellwright
from cellwright import Vector3
from stock.StockEntity import Entity


class TouchField(cellwright.Entity):
    """The volume in which a door or a plat notices those who come."""

    mover: Entity
    report: Callable[[Entity], None]

    def onTouch(self, other: Entity) -> None:
        if self.mover.isDestroyed:
            self.destroy()
        else:
            self.report(other)


def addField(mover: Entity, low: Vector3, high: Vector3, report: Callable[[Entity], None]) -> None:
    middle = (low + high) * 0.5
    field = cellwright.spawn("TouchField", middle, space=mover.spaceID)
    field.mover, field.report = mover, report
    field.physics.mins, field.physics.maxs = low - middle, high - middle
    field.physics.solid = "trigger"
