import cellwright


class Chest(cellwright.Entity):
    gold = 5

    def onSpawn(self):
        self.friendAtSpawn = self.friend
