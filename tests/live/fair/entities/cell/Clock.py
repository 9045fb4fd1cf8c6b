import cellwright
from cellwright import debug


class Clock(cellwright.Entity):
    def onSpawn(self) -> None:
        self.marks = [0] * 200

    def onTick(self) -> None:
        self.secret += 1
        self.marks[0] = self.marks[1] = self.secret % 256
        self.face = f"{self.secret:050}"
        self.allClients.chime("dong" * 5)
        cellwright.spawnTemporary("Spark", self.position)
        self.wasWatched = debug.isWatched
        debug.circle(self, 3, colour="#00ff00")
        debug.line(self, (0, 0, 0))
        debug.box((-4, 0, -9), (4, 0, -6), seconds=1, key=self.id)
