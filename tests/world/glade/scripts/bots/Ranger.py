"""A bot walks up to the wolf, takes some savings, and then travels east."""

import KBEngine
import KBExtra  # noqa: F401
from journal import note, noting


class Ranger(KBEngine.Entity, noting("onEnterWorld", "onLeaveSpace", "onBecomeNonPlayer")):
    def set_pace(self, old):
        self.velocity = self.pace * 2.0


class PlayerRanger(Ranger):
    def onBecomePlayer(self):
        note(self, "onBecomePlayer", self.isPlayer())

    def onEnterSpace(self):
        note(self, "onEnterSpace", self.clientapp.getSpaceData("_mapping"))
        self.hunt()

    def hunt(self):
        wolves = [each for each in self.clientapp.entities.values() if each.className == "Wolf"]
        if wolves:
            self.moveToPoint((wolves[0].position.x, 0, 0), self.velocity, 1, "wolf", True, False)
        else:
            KBEngine.callback(0.1, self.hunt)

    def onMoveOver(self, controller, userData):
        note(self, "reached", userData, self.place, round(self.position.x))
        if self.place == "north":
            self.purse.base.withdraw(10)
            self.cell.travel("east")
