import KBEngine
from journal import note


class Ranger(KBEngine.Proxy):
    def onClientEnabled(self):
        note(self, "has", self.cellData["purse"]["coins"], self.purse.savings)
        self.cellData["purse"]["coins"] += 1
        self.appear(KBEngine.globalData["atlas"].clearings[self.cellData["place"]].cell)

    def appear(self, clearing):
        self.createCellEntity(clearing)

    def onClientDeath(self):
        if self.cell:
            self.destroyCellEntity()
        else:
            self.onLoseCell()

    def onLoseCell(self):
        self.account.destroy()
        self.destroy()
