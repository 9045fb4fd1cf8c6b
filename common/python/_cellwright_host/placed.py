"""An entity that a level places, and the attributes that this gives every entity."""

from __future__ import annotations

from cellwright.gameplay.names import Attribute
from cellwright.gameplay.state import engine

from . import classnames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

Triple = tuple[float, float, float]

UNTURNED = (0.0, 0.0, 0.0)
WORLD_MODEL = 0
POINT_SIZE = ((-8, -8, -8), (8, 8, 8))
USUAL_UNITS_PER_METRE = 32
PLAYER_BOX = ((-0.5, -0.75, -0.5), (0.5, 1.0, 0.5))


class Derived(Attribute):
    """Its default is worked out from the entity when it is first read."""

    def __init__(self, name: str, derive: Callable[[Any], object]) -> None:
        super().__init__(name, None)
        self.derive = derive

    def __get__(self, entity: Any, owner: type | None = None) -> Any:
        if entity is None:
            return self
        if self.name not in entity.__dict__:
            entity.__dict__[self.name] = self.derive(entity)
        return entity.__dict__[self.name]


def install() -> None:
    for attribute in (
        Attribute("spawnflags", 0),
        Derived("classname", lambda entity: classnames.default_for(entity.className)),
        Derived("keys", lambda entity: {}),
        Derived("placedDirection", lambda entity: tuple(entity.direction)),
    ):
        setattr(engine.Entity, attribute.name, attribute)


def _is_free(kind: type, name: str) -> bool:
    """False where the class has a property or a method of its own by this name."""
    found = getattr(kind, name)
    return found is getattr(engine.Entity, name) or not hasattr(found, "__get__")


def embody_player(player: Any) -> None:
    """A box sets off triggers and can be shot. It moves as it did without one."""
    if not player.isDestroyed:
        physics = engine.Entity.physics.__get__(player)
        if physics.solid == "none" and physics.moveType == "noclip":
            if physics.mins == physics.maxs:
                physics.mins, physics.maxs = PLAYER_BOX
            physics.solid = "box"


def _make_touchable(entity: Any) -> None:
    """One that has set up no body becomes a trigger, of the size at which the editor shows it."""
    physics = engine.Entity.physics.__get__(entity)
    if physics.solid != "none" or physics.moveType != "noclip" or physics.mins != physics.maxs:
        return
    from .editor import hints_of

    level = engine.levelOf(entity.spaceID)
    scale = level.unitsPerMetre if level else USUAL_UNITS_PER_METRE
    corners = hints_of(type(entity)).get("size", POINT_SIZE)
    physics.mins, physics.maxs = ((x / scale, z / scale, y / scale) for x, y, z in corners)
    physics.solid = "trigger"


class Placed:
    """server/script/level_reader.c gives the fields."""

    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.classname: str = fields[0]
        self.line: int = fields[1]
        self.fate: str = fields[2]
        self.type: str = fields[3] or ""
        self.is_known_to_clients: bool = fields[4]
        self.position: Triple = fields[5]
        self.direction: Triple = fields[6]
        self.model: int = fields[7]
        self.spawnflags: int = fields[8]
        self.keys: dict[str, str] = fields[9]
        self.values: dict[str, object] = fields[10][0]
        self.faults: dict[str, str] = fields[10][1]

    def attributes(self) -> dict[str, object]:
        kind = classnames.class_of.get(self.type)
        if kind is None:
            return {}  # the engine says why it cannot be spawned
        ours = {
            "classname": self.classname,
            "keys": dict(self.keys),
            "spawnflags": self.spawnflags,
            "placedDirection": self.direction,
        }
        return {name: value for name, value in ours.items() if _is_free(kind, name)} | {
            name: value for name, value in self.values.items() if not callable(getattr(kind, name))
        }

    def spawn(self, space: int, spawned: list[Any]) -> None:
        # Brushes are drawn where they belong, whatever the angle says.
        direction = self.direction if self.model < WORLD_MODEL else UNTURNED
        entity = engine._create(self.type, self.position, direction, space, **self.attributes())
        spawned.append(entity)
        try:
            if self.model == WORLD_MODEL:
                engine.setWorldEntity(space, entity)
            elif self.model > WORLD_MODEL:
                physics = engine.Entity.physics.__get__(entity)
                physics.brushModel = self.model
                physics.solid = "trigger" if getattr(entity, "onTouch", None) else "brush"
        finally:
            engine._start(entity)
        if self.model < WORLD_MODEL and not entity.isDestroyed and getattr(entity, "onTouch", None):
            _make_touchable(entity)
