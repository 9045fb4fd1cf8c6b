import cellwright
import journal


@journal.notes("onBecomePlayer", "onBecomeNonPlayer", "onEnterWorld", "onLeaveWorld")
class Account(cellwright.Entity):
    def hear(self, text: str) -> None:
        journal.entries.append(("Account", "hear", text, self.motto))
