import cellwright


class Hero(cellwright.Entity):
    def onSpawn(self):
        self.atSpawn = (self.wasLoaded, self.gold, tuple(self.position))
        if not self.wasLoaded:
            self.gold = 10

    def onLogout(self):
        self.bag.append({"name": "farewell", "count": 1, "isSelected": 0})
