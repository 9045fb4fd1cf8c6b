import cellwright


class Cart(cellwright.Entity):
    def onTimer(self, timer, data):
        self.load += 1
