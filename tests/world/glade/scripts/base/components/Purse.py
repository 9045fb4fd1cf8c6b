import KBEngine
from journal import note


class Purse(KBEngine.EntityComponent):
    def onClientEnabled(self):
        self.addTimer(0.5, 0, 7)

    def onTimer(self, timer, userArg):
        note(self, "onTimer", userArg)

    def withdraw(self, amount):
        self.savings -= amount
        self.cell.fill(amount)
