import cellwright


class Crate(cellwright.Entity):
    def onSpawn(self):
        self.alwaysActive = True
        self.addTimer(0.2, 0.2)

    def onTimer(self, timer, userData):
        self.tiles.append(len(self.tiles))
