import cellwright


class Avatar(cellwright.Proxy):
    def __init__(self):
        super().__init__()
        self.autoCell = not self.loginName.startswith("lurker")

    def trade(self):
        self.bag = ["map"]
        self.bag.append("rope")
        self.cell.hold("rope")
        self.client.hear("sold")
        cellwright.globalData["trader"] = self
        cellwright.channel("hall").join(self)
        cellwright.channel("hall").clients.hear([1])
        self.addTimer(0.3)

    def count(self, asker):
        return len(self.bag)

    def onTimer(self, timer, argument):
        self.destroyCellEntity()
