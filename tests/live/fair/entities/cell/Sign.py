import cellwright
from cellwright import debug

HOSTILE = "<img src=x onerror=alert(1)></td><script>alert(2)</script>\u202e"


class Unreadable:
    def __repr__(self) -> str:
        raise ValueError(HOSTILE)


class Sign(cellwright.Entity):
    def onSpawn(self) -> None:
        self.words = self.targetname = HOSTILE
        self.ledger = list(range(50_000))
        self.broken = Unreadable()
        self.loop: list[object] = ["\ud800"]
        self.loop.append(self.loop)
        self.physics.mins, self.physics.maxs = (-2, 0, -1), (2, 1, 1)
        self.physics.solid = "box"
        self.nextThink = cellwright.time() + 900

    def onDebugDraw(self) -> None:
        debug.text(self, HOSTILE, colour=HOSTILE)
