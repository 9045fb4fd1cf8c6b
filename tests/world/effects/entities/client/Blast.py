import cellwright
import main


class Blast(cellwright.Entity):
    def prerequisites(self):
        return [self.sound] if self.sound else []

    def onEnterWorld(self):
        main.blasts.append(self.serial)
        if self.serial < 0:
            self.lifetime = -self.serial
