import KBEngine
from interfaces.Creature import Creature
from journal import note


class Ranger(KBEngine.Entity, Creature):
    def __init__(self):
        note(self, "__init__")

    def onEnteredView(self, other):
        note(self, "onEnteredView", other.className)

    def travel(self, place):
        KBEngine.globalData["atlas"].guide(self.base, place)

    def land(self, clearing):
        self.teleport(clearing, (0, 0, 0), (0, 0, 0))

    def onTeleportSuccess(self, nearby):
        self.place = nearby.place
