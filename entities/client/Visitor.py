import random
from collections.abc import Iterator

import cellwright
import town

SPEED = 7.0  # metres a second
STEP_SECONDS = 0.1
PATIENCE = 100  # steps, after which it gives up on getting somewhere
MONSTERS = ("Sentry", "Dog")


class Visitor(cellwright.Entity):
    """Any player, as a client sees it."""

    def prerequisites(self) -> list[str]:
        return ["people/figure.obj"]

    def onEnterWorld(self, resources: dict[str, cellwright.Model]) -> None:
        self.model = resources["people/figure.obj"]


class PlayerVisitor(Visitor):
    """This client's own player. A game would read the keyboard; this one calls at doors,
    and now and then fights its way through the keep."""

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
            if self.position.z < 5 and self.position.flatDistTo((20, 0, 0)) < 30:
                yield from self.raidTheKeep()

    def callAtADoor(self) -> Iterator[None]:
        while not (doors := self.doorsAShortWalkAway()):
            yield
        door = random.choice(doors)
        yield from self.walkTo(door.position.copy())
        opened = self.doorsOpened
        for _ in range(PATIENCE):  # it waits its turn, if another has opened the door
            is_there = door.inWorld and door.position.distTo(self.position) <= town.DOOR_REACH
            if not is_there or self.doorsOpened > opened:
                return
            if not door.isOpen:
                door.cell.open()
            yield

    def doorsAShortWalkAway(self) -> list[cellwright.Entity]:
        return [
            entity
            for entity in cellwright.entities.values()
            if entity.className == "HouseDoor"
            and 12 < entity.position.distTo(self.position) < 24
            and not self.isKeepInTheWay(entity.position)
        ]

    def isKeepInTheWay(self, goal: cellwright.Vector3) -> bool:
        points = (self.position + (goal - self.position) * (step / 24) for step in range(25))
        return any(town.is_in_keep(point.x, point.z) for point in points)

    def walkTo(self, goal: cellwright.Vector3) -> Iterator[None]:
        """Assigning the player's position sends it to the server."""
        for _ in range(PATIENCE):
            if (way := goal - self.position).length < 0.1:
                return
            self.yaw = way.yaw
            self.position += way * min(1, SPEED * STEP_SECONDS / way.length)
            yield

    def raidTheKeep(self) -> Iterator[None]:
        """Here it sends inputs instead of positions, so the level's walls and lift apply."""
        yield from self.driveTo(*town.KEEP_GATE)
        yield from self.driveTo(*town.KEEP_LIFT)
        yield from self.driveTo(*town.KEEP_GALLERY)
        yield from self.driveTo(*town.KEEP_TELEPORTER)

    def driveTo(self, x: float, z: float) -> Iterator[None]:
        is_inside = town.is_in_keep(self.position.x, self.position.z)
        for _ in range(PATIENCE):
            way = cellwright.Vector3(x - self.position.x, 0, z - self.position.z)
            has_left = is_inside and not town.is_in_keep(self.position.x, self.position.z)
            if way.length < 1 or has_left:  # by the teleporter, or by dying
                break
            self.drive(way * (SPEED / way.length), self.shootOrFace(way))
            yield
        self.drive((0, 0, 0), self.yaw)

    def shootOrFace(self, way: cellwright.Vector3) -> float:
        """Returns the yaw to turn to."""
        for entity in cellwright.entities.values():
            if entity.className in MONSTERS and entity.activity in ("chase", "attack"):
                self.cell.fire()
                return float((entity.position - self.position).yaw)
        return float(way.yaw)
