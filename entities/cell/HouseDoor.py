import cellwright
import town

OPEN_SECONDS = 3.0


class HouseDoor(cellwright.Entity):
    isOpen: int

    def onSpawn(self) -> None:
        self.physics.solid = "box"  # the house behind it
        self.physics.mins, self.physics.maxs = (-2.7, 0, 0), (2.7, 3, 1.8)

    def open(self, callerID: int) -> None:
        """Any client that sees the door may call this, so the server decides what is allowed."""
        visitor = cellwright.entities[callerID]
        if self.isOpen or visitor.position.distTo(self.position) > town.DOOR_REACH:
            return
        self.isOpen = True  # every client that sees the door is told
        visitor.countDoor()
        self.nextThink = cellwright.time() + OPEN_SECONDS

    def onThink(self) -> None:
        self.isOpen = False
