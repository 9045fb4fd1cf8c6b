import cellwright


class Ledger(cellwright.EntityComponent):
    def onGetCell(self):
        self.addTimer(1, 0, 100)

    def onTimer(self, timer, amount):
        self.add(amount)

    def add(self, amount):
        self.total += amount
