import cellwright


class Avatar(cellwright.Entity):
    def hold(self, item):
        self.inHand = item
        self.base.count(self)
        self.position = (6, 0, 0)
