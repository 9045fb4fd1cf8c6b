import KBEngine


class Clearing(KBEngine.Entity):
    def __init__(self):
        self.createCellEntityInNewSpace(None)

    def onGetCell(self):
        KBEngine.globalData["atlas"].clearings[self.label] = self
