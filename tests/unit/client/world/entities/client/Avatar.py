import BigWorld
from main import told


class Avatar(BigWorld.Entity):
    def shown(self, item, place, size, blob):
        pass


class PlayerAvatar(Avatar):
    def onBecomePlayer(self):
        told.append("player")

    def enterWorld(self):
        told.append("enterWorld")
        if BigWorld.loginName().startswith("shower"):
            self.position = (2, 0, 0)
            BigWorld.callback(0.5, self.show)

    def show(self):
        self.cell.show({"name": 'a "b"', "count": 2}, (1, 2, 3), float("inf"), b"\xff\0")

    def onLeaveSpace(self):
        told.append("leaveSpace")

    def onEnterSpace(self):
        told.append(f"enterSpace {self.spaceID}")
