import random

import cellwright
from cellwright.gameplay import names
from stock.StockEntity import UNIT, Entity, isPlayer
from stock.StockVisible import StockVisible

LONGEST_DROP = 256 * UNIT
# For how long it waits for another cell to say whether its player took it.
OFFER_SECONDS = 10


@cellwright.onReal
def _offer(player: Entity, item: Entity) -> None:
    item._onAnswer(player, item.isInReach and isPlayer(player) and item.giveTo(player))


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
    clockAttributes = ("_offeredUntil",)
    _offeredUntil: float | None = None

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
                each._show(each is shown)

    def _drop(self) -> None:
        physics = self.physics
        middle = (physics.absMins + physics.absMaxs) * 0.5
        floor = cellwright.trace(middle, middle - (0, LONGEST_DROP, 0), ignore=self)
        if floor.hit and not floor.startSolid:
            self.position = (middle.x, floor.position.y - physics.mins.y, middle.z)
            if floor.entity is not None:
                physics.moveType = "toss"  # so that it rides

    def giveTo(self, player: Entity) -> bool:
        """Returns whether it was taken. It runs on the player's cell, and changes only that."""
        name = self.item or self.classname.lower()
        return hasattr(player, "giveItem") and player.giveItem(name, self.count or 1)

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if not self.physics.linked or not isPlayer(other):
            return
        if self._offeredUntil is not None and cellwright.time() < self._offeredUntil:
            return
        if other.isGhost:
            self._offeredUntil = cellwright.time() + OFFER_SECONDS
            _offer(other, self)
        elif self.giveTo(other):
            self._vanish(other)

    @cellwright.onReal
    def _onAnswer(self, player: Entity, was_taken: bool) -> None:
        self._offeredUntil = None
        if was_taken:
            self._vanish(player)

    def _vanish(self, other: Entity) -> None:
        if not other.isDestroyed and hasattr(other, "playSound"):
            other.playSound(self.pickupSound)
        self.physics.linked = False
        if self.wait >= 0:
            wait = self.wait + random.uniform(-self.random, self.random)
            cellwright.later(self, wait, self.respawn)
        cellwright.useTargets(self, other)

    def respawn(self) -> None:
        random.choice(self._teammates() or [self])._show(True)

    @cellwright.onReal
    def _show(self, is_shown: bool) -> None:
        self.physics.linked = is_shown
