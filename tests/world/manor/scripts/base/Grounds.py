import BigWorld


class Grounds(BigWorld.Base):
    def onGetCell(self):
        BigWorld.globalData["grounds"] = self
