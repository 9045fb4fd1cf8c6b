import cellwright


class Barrel(cellwright.Entity):
    blast = 0

    def __init__(self):
        self.pains = []
        self.deaths = []

    def onPain(self, attacker, damage, kick, point, meansOfDeath):
        self.pains.append((attacker, damage, kick, tuple(point), meansOfDeath))

    def onDie(self, inflictor, attacker, damage):
        self.deaths.append((inflictor, attacker, damage))
        if self.blast:
            self.radiusDamage(self.blast, 1.5, attacker)
