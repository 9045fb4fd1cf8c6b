import cellwright


class Hero(cellwright.Entity):
    stamina = 7

    def onSpawn(self):
        self.atSpawn = (self.wasLoaded, self.gold, tuple(self.position), self.databaseID)
