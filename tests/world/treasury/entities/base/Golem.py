import cellwright


class Golem(cellwright.Entity):
    def onLoseCell(self):
        pass
