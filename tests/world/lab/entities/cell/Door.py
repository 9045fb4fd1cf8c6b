import cellwright


class Door(cellwright.Entity):
    def open(self, callerID):
        self.isOpen = True
        self.allClients.creak()
        self.nextThink = cellwright.time() + 3

    def onThink(self):
        self.isOpen = False
