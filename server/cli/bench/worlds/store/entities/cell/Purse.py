import cellwright


class Purse(cellwright.Entity):
    gold: int

    def onTimer(self, id: int, userData: object) -> None:
        self.gold += 1
