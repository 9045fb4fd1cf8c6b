import cellwright


class Bell(cellwright.Entity):
    def __init__(self):
        self.uses = []
        self.signals = []
        self.then = None

    def onUse(self, other, activator, useType, value):
        self.uses.append((other, activator, useType, value))
        if self.then:
            self.then()

    def onSignal(self, name, arguments, sender, activator):
        self.signals.append((name, arguments, sender, activator))
