from stock.Monster import Monster


class Sentry(Monster):
    maxHealth = 500
    thoughts = 0

    def onSpawn(self):
        self.nextThink = 0

    def onThink(self):
        self.thoughts += 1
        self.nextThink = 0

    def count(self):
        self.thoughts += 100
