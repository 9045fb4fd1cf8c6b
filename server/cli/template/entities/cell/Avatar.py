import cellwright


class Avatar(cellwright.Entity):
    doorsOpened: int

    def onSpawn(self) -> None:
        print(f"player {self.id} has joined")
