import cellwright


class Hero(cellwright.Proxy):
    def __init__(self):
        self.atInit = (self.wasLoaded, self.savings, self.cellData["gold"])
