from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import cellwright
from cellwright import Vector3
from cellwright.gameplay.bodies import along
from cellwright.gameplay.state import state
from stock import profiles
from stock.callbacks import Subclassable

Entity: TypeAlias = Any

# One map unit, in metres, for sizes and speeds that no level gives.
UNIT = 1 / 32

_NO_SIZE = (0.0, 0.0, 0.0)


def isAlive(entity: Entity) -> bool:
    """In a cluster, one that is out of reach counts as gone."""
    return entity is not None and entity.isInReach and getattr(entity, "health", 1) > 0


def isPlayer(entity: Entity) -> bool:
    """A living one."""
    return isAlive(entity) and (entity.client is not None or getattr(entity, "playsGame", False))


def isMonster(entity: Entity) -> bool:
    """A living one."""
    return isAlive(entity) and getattr(entity, "huntsPlayers", False)


@cache
def _profile(lineage: tuple[type, ...], game: str) -> list[dict[str, Any]]:
    tables = (profiles.KEYS, profiles.FLAGS, profiles.RULES)
    return [profiles.column(table, lineage, game) for table in tables]


class StockEntity(Subclassable):
    """What the stock classes share: their game's profile, and a level's keys.

    They start in `onSetUp` and wait with `later`, which leaves `__init__`, `onSpawn`, `onThink` and
    `onTimer` to their subclasses.
    """

    editor: dict[str, object] = {}

    def onSetUp(self) -> None:
        level = cellwright.levelOf(self.spaceID)
        game = level.game if level else state.game or "quake"
        self._unitsPerMetre: float = level.unitsPerMetre if level else 1 / UNIT
        defaults, self._flagBits, self._rules = _profile(type(self).__mro__, game)
        for name, default in defaults.items():
            if not getattr(self, name):
                setattr(self, name, default)
        if not self.keys:
            cellwright.later(self, 0, self.onLevelReady)

    def onSpawn(self) -> None:
        pass

    def onLevelReady(self) -> None:
        """All that it may refer to has spawned. For one spawned by hand, that is the next tick."""

    def hasFlag(self, name: str) -> bool:
        return bool(self.spawnflags & self._flagBits[name])

    def gameRule(self, name: str) -> Any:
        return self._rules[name]

    def toMetres(self, units: float) -> float:
        return units / self._unitsPerMetre

    def takeVolume(
        self, solid: str, mins: Sequence[float] = _NO_SIZE, maxs: Sequence[float] = _NO_SIZE
    ) -> None:
        """Its brushes; or else the box that it has been given; or else this box."""
        physics = self.physics
        if physics.brushModel is None:
            solid = "box" if solid == "brush" else solid
            if physics.mins == physics.maxs:
                physics.mins, physics.maxs = mins, maxs
        physics.solid = solid

    def takeHeading(self) -> Vector3:
        """For a volume, angles say which way it acts, and do not turn it."""
        heading = along(self.placedDirection)
        self.direction = (0, 0, 0)
        return Vector3([0 if abs(each) < 1e-6 else each for each in heading])
