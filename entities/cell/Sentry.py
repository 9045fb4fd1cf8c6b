import cellwright
from stock.Soldier import Soldier


class Sentry(Soldier):
    """A stock soldier that keeps to the keep, and is relieved once its corpse is gone."""

    sightRange = 14
    corpseSeconds = 8

    def onSpawn(self) -> None:
        self.post = self.position.copy()

    def onDestroy(self) -> None:
        cellwright.spawn("Sentry", self.post)
