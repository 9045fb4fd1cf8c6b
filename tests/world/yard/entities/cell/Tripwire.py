import cellwright


class Tripwire(cellwright.Entity):
    touches = 0

    def onTouch(self, other):
        self.touches += 1
