from stock.Monster import Monster


class Imp(Monster):
    def __init__(self):
        super().__init__()
        self.heard = set()

    def onThink(self):
        self.heard.add("onThink")
        super().onThink()

    def onTick(self, dt):
        self.heard.add("onTick")
        super().onTick(dt)

    def onTimer(self, id, userData):
        self.heard.add("onTimer")
        super().onTimer(id, userData)

    def onDestroy(self):
        super().onDestroy()
        self.heard.add("onDestroy")
