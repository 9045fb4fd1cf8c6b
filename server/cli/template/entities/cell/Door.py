import cellwright

REACH = 5.0  # metres
OPEN_SECONDS = 3.0


class Door(cellwright.Entity):
    def open(self, callerID: int) -> None:
        """Any client that sees the door may call this, so the server decides what is allowed."""
        player = cellwright.entities[callerID]
        if self.isOpen or player.position.distTo(self.position) > REACH:
            return
        self.isOpen = True
        player.countDoor()
        self.allClients.creak()
        self.nextThink = cellwright.time() + OPEN_SECONDS

    def onThink(self) -> None:
        self.isOpen = False
