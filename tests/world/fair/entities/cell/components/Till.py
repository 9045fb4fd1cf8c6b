import cellwright


class Till(cellwright.EntityComponent):
    def promise(self, coins, seconds):
        self.note = f"{coins} to come"
        self.addTimer(seconds, 0, coins)

    def onTimer(self, timer, coins):
        self.coins += coins
