import random
from collections.abc import Iterator

import cellwright
import town

SPEED = 7.0  # metres a second
STEP_SECONDS = 0.1


class Visitor(cellwright.Entity):
    """Any player, as a client sees it."""

    def prerequisites(self) -> list[str]:
        return ["people/figure.obj"]

    def onEnterWorld(self, resources: dict[str, cellwright.Model]) -> None:
        self.model = resources["people/figure.obj"]


class PlayerVisitor(Visitor):
    """This client's own player. A game would read the keyboard; this one calls at doors."""

    def onBecomePlayer(self) -> None:
        self.steps = self.errands()
        cellwright.callback(STEP_SECONDS, self.step)

    def step(self) -> None:
        if not self.isDestroyed:
            next(self.steps)
            cellwright.callback(STEP_SECONDS, self.step)

    def errands(self) -> Iterator[None]:
        """Each `yield` waits for the next step."""
        while True:
            start = self.position.copy()
            yield from self.callAtADoor()
            yield from self.walkTo(start)  # what was left behind now returns from the cache
            yield from self.callAtADoor()

    def callAtADoor(self) -> Iterator[None]:
        while not (doors := self.doorsAShortWalkAway()):
            yield
        door = random.choice(doors)
        yield from self.walkTo(door.position.copy())
        if door.inWorld and door.position.distTo(self.position) <= town.DOOR_REACH:
            door.cell.open()

    def doorsAShortWalkAway(self) -> list[cellwright.Entity]:
        return [
            entity
            for entity in cellwright.entities.values()
            if entity.className == "HouseDoor" and 12 < entity.position.distTo(self.position) < 24
        ]

    def walkTo(self, goal: cellwright.Vector3) -> Iterator[None]:
        """Assigning the player's position sends it to the server."""
        while (way := goal - self.position).length > 0.1:
            self.yaw = way.yaw
            self.position += way * min(1, SPEED * STEP_SECONDS / way.length)
            yield
