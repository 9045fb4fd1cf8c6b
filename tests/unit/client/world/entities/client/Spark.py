import cellwright
from main import told


class Spark(cellwright.Entity):
    is_brief = False

    def onEnterWorld(self):
        told.append(f"spark {self.colour}")
        if self.is_brief:
            self.destroy()

    def onLeaveWorld(self):
        told.append(f"out {self.colour}")
