import cellwright

heard = []


class Lamp(cellwright.EntityComponent):
    oil = 9

    def __init__(self):
        heard.append((self.name, "__init__", self.colour))

    def onAttached(self, owner):
        heard.append((self.name, "onAttached", owner.id))
        if self.colour == "broken":
            raise ValueError("no wick")

    def onDetached(self, owner):
        heard.append((self.name, "onDetached", self.isDestroyed))

    def onTimer(self, timer, userData):
        heard.append((self.name, "onTimer", userData))

    def onEnterTrap(self, other, reach, trap, userData):
        heard.append((self.name, "onEnterTrap", userData))

    def paint(self, callerID, colour):
        self.colour = colour
        self.allClients.flash(callerID % 256)
