import cellwright
import journal


@journal.notes("onBase", "onDestroy")
class Guild(cellwright.Entity):
    def onTimer(self, id: int, userData: object) -> None:
        journal.entries.append((round(cellwright.time(), 3), userData))
