import cellwright


class Thing(cellwright.Entity):
    uses = deaths = 0
    health = 1
    victim = None

    def onUse(self):
        self.uses += 1
        self.useTargets()

    def onDie(self):
        self.deaths += 1
        if self.victim:
            self.victim.damage(1000)

    def send(self, receiverID, size):
        cellwright.entities[receiverID].take(bytes(size))

    @cellwright.onReal
    def take(self, data):
        self.taken = len(data)
