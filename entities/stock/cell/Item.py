import random

import cellwright
from cellwright.gameplay import names
from stock.StockEntity import UNIT, Entity, isPlayer
from stock.StockVisible import StockVisible

LONGEST_DROP = 256 * UNIT


class Item(StockVisible):
    """Something to pick up. It is unlinked while it waits to respawn.

    By itself it puts `count` of `item` into the inventory. Its kinds override `giveTo`.
    """

    item: str
    count: int
    wait: float
    team: str

    editor = {"size": ((-16, -16, -16), (16, 16, 16)), "color": (64, 128, 255)}
    pickupSound = "item/pickup"

    def onSetUp(self) -> None:
        super().onSetUp()
        self.model = self.model or self.classname.lower()
        bottom = self.gameRule("bottom") * UNIT
        self.takeVolume("trigger", (-0.5, bottom, -0.5), (0.5, bottom + 1, 0.5))
        if self.team:
            names.join(self, ("items", self.team))

    def _teammates(self) -> list[Entity]:
        return names.members(self.spaceID, ("items", self.team)) if self.team else [self]

    def onLevelReady(self) -> None:
        if not self.hasFlag("hanging") and cellwright.gravity(self.spaceID) > 0:
            self._drop()
        teammates = self._teammates()
        if len(teammates) > 1 and teammates[0] is self:
            shown = random.choice(teammates)
            for each in teammates:
                each.physics.linked = each is shown

    def _drop(self) -> None:
        physics = self.physics
        middle = (physics.absMins + physics.absMaxs) * 0.5
        floor = cellwright.trace(middle, middle - (0, LONGEST_DROP, 0), ignore=self)
        if floor.hit and not floor.startSolid:
            self.position = (middle.x, floor.position.y - physics.mins.y, middle.z)
            if floor.entity is not None:
                physics.moveType = "toss"  # so that it rides

    def giveTo(self, player: Entity) -> bool:
        """Returns whether it was taken."""
        name = self.item or self.classname.lower()
        return hasattr(player, "giveItem") and player.giveItem(name, self.count or 1)

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if not self.physics.linked or not isPlayer(other) or not self.giveTo(other):
            return
        if hasattr(other, "playSound"):
            other.playSound(self.pickupSound)
        self.physics.linked = False
        if self.wait >= 0:
            wait = self.wait + random.uniform(-self.random, self.random)
            cellwright.later(self, wait, self.respawn)
        cellwright.useTargets(self, other)

    def respawn(self) -> None:
        random.choice(self._teammates() or [self]).physics.linked = True
