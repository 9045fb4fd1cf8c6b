from typing import Any

import cellwright


class Clock(cellwright.Entity):
    """Its timers run whatever `async def` function a test gives it as `work`."""

    async def onTimer(self, timerID: int, userData: Any) -> None:
        await self.work()
