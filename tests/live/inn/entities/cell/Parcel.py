import cellwright


class Parcel(cellwright.Entity):
    def onSpawn(self) -> None:
        self.notes = {"near": []}
        self.itself = self  # a cycle, which only the collector frees
        self.addProximity(3)
        self.addTimer(0.1, 0.1, {"label": self.label})
        self.moveToPoint(self.position + (20, 0, 0), 10)

    def onEnterTrap(self, entity: cellwright.Entity) -> None:
        self.notes["near"].append(entity)

    def onTimer(self) -> None:
        self.yaw += 1
