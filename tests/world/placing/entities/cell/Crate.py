import cellwright
from main import events


class Crate(cellwright.Entity):
    def __init__(self) -> None:
        self.seen = (self.count, self.classname, self.targetname, cellwright.levelOf(self.spaceID))
        events.append(f"init {self.targetname}")
        if self.label == "raise":
            raise KeyError(self.targetname)
        while self.label == "hang":
            pass
        if self.label == "end the space":
            cellwright.destroySpace(self.spaceID)

    def onLevelReady(self) -> None:
        events.append(f"ready {self.targetname}")

    def onDestroy(self) -> None:
        self.last_level = cellwright.levelOf(self.spaceID)
