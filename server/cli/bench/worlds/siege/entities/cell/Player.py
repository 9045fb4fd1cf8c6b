from random import uniform

import cellwright
from Walker import anywhere

PULSE_SECONDS = 0.1


class Player(cellwright.Entity):
    def onSpawn(self) -> None:
        if self.loginName.startswith("rush"):
            self.position = anywhere(), 0, anywhere()
        else:
            self.position = uniform(-30, 30), 0, uniform(-30, 30)
        # So that every tick has news for it.
        if self.loginName.startswith("bystander"):
            self.addTimer(PULSE_SECONDS, PULSE_SECONDS)

    def onTimer(self, timerID: int, userData: object) -> None:
        self.pulse += 1

    def keep(self, callerID: int, value: object) -> None:
        self.kept = value

    def fail(self, callerID: int, value: object) -> None:
        raise LookupError(value)
