import cellwright


class Lid(cellwright.Entity):
    def creak(self):
        return "lid"


class Chest(Lid):
    alwaysActive = True
    clockAttributes = ("openedAt",)

    def __init__(self):
        self.log = ["made"]

    def creak(self):
        return "chest"

    def __secret(self):
        return "secret"

    def note(self, *what):
        self.log.append(what)

    async def doze(self):
        await cellwright.sleep(5)

    def onRestore(self):
        self.log.append("restored")

    def onDestroy(self):
        self.log.append("destroyed")

    def onTimer(self, id, userData):
        self.note("timer", id, userData)

    def onEnterTrap(self, other, range, id, userData):
        self.note("enter", other, id)

    def onLeaveTrap(self, other, range, id, userData):
        self.note("leave", other, id)

    def onWitnessed(self, isWitnessed):
        self.note("witnessed", isWitnessed)
