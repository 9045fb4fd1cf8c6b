import KBEngine
from interfaces.Creature import Creature
from journal import note


class Wolf(KBEngine.Entity, Creature):
    prowls = False

    def __init__(self):
        note(self, "__init__")
        self.steps = 0
        if self.prowls:
            self.move((10, 0, 8))

    def onMove(self, controller, userData):
        self.steps += 1

    def onMoveOver(self, controller, userData):
        if self.prowls:
            self.move((10, 0, -self.position.z))
        else:
            note(self, "onMoveOver", controller, userData)
