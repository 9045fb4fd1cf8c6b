import cellwright
import journal


@journal.notes("hear", "onBecomePlayer", "onBecomeNonPlayer", "onLeaveWorld")
class Hero(cellwright.Entity):
    def onEnterWorld(self) -> None:
        journal.entries.append(("Hero", "onEnterWorld", self.health))
