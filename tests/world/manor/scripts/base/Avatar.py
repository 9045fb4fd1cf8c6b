import BigWorld


class Avatar(BigWorld.Proxy):
    def onEntitiesEnabled(self):
        if self.title == "tramp":
            self.createInDefaultSpace()
        else:
            self.createCellEntity(BigWorld.globalData["grounds"].cell)

    def onClientDeath(self):
        self.destroyCellEntity()

    def onLoseCell(self):
        self.destroy()
