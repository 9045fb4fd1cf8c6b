import cellwright


class Thing(cellwright.Entity):
    alwaysActive = True
    clockAttributes = ("since",)

    def note(self, *what):
        self.noted = what

    @cellwright.onReal
    def weigh(self, *goods):
        return self, len(goods)

    board = vanish = keep = count = note
    onTimer = onEnterTrap = onLeaveTrap = onRestore = note
