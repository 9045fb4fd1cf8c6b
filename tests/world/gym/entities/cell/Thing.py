import cellwright


class Thing(cellwright.Entity):
    """Keeps what it was told, and runs what a test has put in `on`."""

    def __init__(self):
        self.heard = []
        self.on = {}

    def hear(self, name, *arguments):
        self.heard.append((name, *arguments))
        if name in self.on:
            self.on[name](*arguments)

    def told(self, name):
        return [entry[1:] for entry in self.heard if entry[0] == name]

    def onTouch(self, other, contact):
        self.hear("touch", other, contact)

    def onBlocked(self, other):
        self.hear("blocked", other)

    def onReached(self):
        self.hear("reached")

    def onMove(self):
        self.hear("move")
