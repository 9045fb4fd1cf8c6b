from random import uniform

import cellwright

EDGE = 80.0
SPEED = 25.0
PULSE_SECONDS = 0.1


def anywhere() -> tuple[float, float, float]:
    return uniform(-EDGE, EDGE), 0, uniform(-EDGE, EDGE)


class Trader(cellwright.Entity):
    def onSpawn(self) -> None:
        self.position = anywhere()
        self.moveToPoint(anywhere(), SPEED)
        self.addTimer(PULSE_SECONDS, PULSE_SECONDS)

    def onMove(self, controllerID: int, userData: object) -> None:
        self.moveToPoint(anywhere(), SPEED)

    def onTimer(self, timerID: int, userData: object) -> None:
        self.pulse = round(cellwright.time() / PULSE_SECONDS)

    def onEnteredCell(self) -> None:
        self.crossings += 1

    async def open(self, callerID: int, first: int, count: int) -> None:
        if not self.isOpen:
            self.goods = [serial << 32 for serial in range(first, first + count)]
            self.isOpen = True
        if await self.writeToDB():
            self.client.opened()

    async def give(self, callerID: int, otherID: int) -> None:
        other = cellwright.entities.get(otherID)
        if other is None or not await cellwright.gather(self, other):
            return
        if self.goods and other.isOpen:
            with cellwright.transaction(self, other) as trade:
                good = self.goods.pop(0) + 1
                other.goods.append(good)
            if await trade.confirmed:
                self.client.gave(good)
