import BigWorld


class Avatar(BigWorld.Entity):
    pass


class PlayerAvatar(Avatar):
    def onEnterWorld(self, prerequisites):
        self.cell.bow()
