import rules
from rules import STEP, anvils, greet
from Tool import Tool


class Anvil(Tool):
    made = 0

    def __init__(self):
        self.log = []
        anvils[self.id] = self
        Anvil.made += 1

    def sound(self):
        return f"{super().sound()}, {greet()}"

    def strike(self):
        rules.strikes += 1
        self.log.append("old strike")

    def onTimer(self, id, userData):
        self.heat += STEP
