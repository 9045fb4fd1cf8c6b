import math
import random

import cellwright

SPEED = 5
STEP_SECONDS = 1


class Guest(cellwright.Entity):
    def onEnterWorld(self) -> None:
        if self.isPlayer and not hasattr(self, "hasOrdered"):
            self.hasOrdered = True
            self.cell.stumble()
            self.base.order(cellwright.loginName() * 100)
            self.roam()

    def roam(self) -> None:
        if self.isDestroyed:
            return
        x, _, z = self.position
        yaw = math.atan2(random.uniform(-25, 25) - x, random.uniform(-25, 25) - z)
        self.drive((SPEED * math.sin(yaw), 0, SPEED * math.cos(yaw)), yaw)
        self.cell.fire()
        cellwright.callback(STEP_SECONDS, self.roam)

    def onServed(self) -> None:
        print("served", flush=True)
        if not cellwright.loginName().startswith(("resident", "deserter")):
            cellwright.disconnect()

    def onGossip(self, words: str) -> None:
        pass
