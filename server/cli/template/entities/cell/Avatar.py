import cellwright


class Avatar(cellwright.Entity):
    def onSpawn(self) -> None:
        print(f"player {self.id} has joined")

    @cellwright.onReal  # in a cluster, the door may be on another cell
    def countDoor(self) -> None:
        self.doorsOpened += 1
