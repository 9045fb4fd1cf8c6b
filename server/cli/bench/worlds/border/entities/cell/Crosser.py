import random
from math import cos, pi, sin

import cellwright

FIELDS = 40
SPEED = 5.0
# Metres from the player. The way between the two turns takes 5 s.
START, INNER_TURN, OUTER_TURN = 101.0, 90.0, 115.0


def ten_bytes() -> str:
    return f"{random.getrandbits(40):010x}"


class Crosser(cellwright.Entity):
    """Walks in and out of the player's view, and changes one property each time it is outside."""

    def onSpawn(self) -> None:
        self.alwaysActive = True
        self.bearing = random.uniform(-pi, pi)
        self.position = self.point_at(START)
        for field in range(FIELDS):
            setattr(self, f"field{field}", ten_bytes())

    def point_at(self, distance: float) -> tuple[float, float, float]:
        return (distance * sin(self.bearing), 0, distance * cos(self.bearing))

    def walk_to(self, distance: float) -> None:
        self.moveToPoint(self.point_at(distance), SPEED, userData=distance)

    def onTimer(self, timerID: int, userData: object) -> None:
        self.walk_to(INNER_TURN)

    def onMove(self, controllerID: int, distance: float) -> None:
        if distance == INNER_TURN:
            self.walk_to(OUTER_TURN)
        else:
            setattr(self, f"field{random.randrange(FIELDS)}", ten_bytes())
            self.walk_to(INNER_TURN)
