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

    def mention(self, receiverID, things):
        cellwright.entities[receiverID].look(things)

    @cellwright.onReal
    def look(self, things):
        self.inReach = [each.isInReach for each in things]

    @cellwright.onReal
    def take(self, data):
        self.taken = len(data)
