import cellwright


class Pedlar(cellwright.Proxy):
    lingers = False

    def tally(self):
        return self.till.banked

    def onClientDeath(self):
        if not self.lingers:
            self.destroy()

    def onLoseCell(self):
        pass
