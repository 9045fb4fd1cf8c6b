import cellwright


class Tripwire(cellwright.Entity):
    def __init__(self):
        self.touched_by = []

    def onTouch(self, other):
        self.touched_by.append(other)
