import cellwright


class Avatar(cellwright.Entity):
    def onSpawn(self) -> None:
        print(f"player {self.id} has joined")
