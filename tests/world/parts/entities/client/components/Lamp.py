import cellwright

heard = []


class Lamp(cellwright.EntityComponent):
    def onAttached(self, owner):
        heard.append((self.name, "onAttached", self.colour))

    def onEnterWorld(self):
        heard.append((self.name, "onEnterWorld"))

    def onDetached(self, owner):
        heard.append((self.name, "onDetached"))

    def set_colour(self, old):
        heard.append((self.name, "set_colour", old, self.colour))

    def flash(self, times):
        heard.append((self.name, "flash", times))
