import cellwright


class Avatar(cellwright.Entity):
    def show(self, callerID, item, place, size, blob):
        self.gold = round(self.position.x)
        self.client.shown(item, place, size, blob)

    def cheat(self):
        self.gold = 1000
