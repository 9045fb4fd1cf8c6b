import cellwright


class Thing(cellwright.Entity):
    alwaysActive = True
    clockAttributes = ("since",)

    def note(self, *what):
        self.noted = what

    board = vanish = keep = count = note
    onTimer = onEnterTrap = onLeaveTrap = onRestore = note
