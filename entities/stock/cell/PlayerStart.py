import random
from collections.abc import Iterator
from math import cos, sin, tau

import cellwright
from cellwright import Vector3
from cellwright.gameplay import names
from cellwright.gameplay.state import state
from stock.StockEntity import UNIT, Entity, StockEntity

SINGLE, COOPERATIVE, DEATHMATCH, OTHER = (("starts", kind) for kind in range(4))
GROUP_OF = {"info_player_coop": COOPERATIVE, "info_player_deathmatch": DEATHMATCH}
SPACING = 1.5
RINGS = 6


class PlayerStart(StockEntity):
    """Where players appear."""

    editor = {"size": ((-16, -16, -24), (16, 16, 32)), "color": (0, 255, 0)}

    def onSetUp(self) -> None:
        super().onSetUp()
        name = self.classname.lower()
        is_other = name.startswith("team_") or name == "info_player_start2"
        names.join(self, OTHER if is_other else GROUP_OF.get(name, SINGLE))


def _starts(space: int) -> list[Entity]:
    story = (SINGLE, COOPERATIVE)
    order = (DEATHMATCH, *story) if state.deathmatch else (*story, DEATHMATCH)
    starts = []
    for group in (*order, OTHER):
        members = names.members(space, group)
        random.shuffle(members)
        # A named start is for those who arrive from another level.
        starts += sorted(members, key=lambda start: bool(start.targetname))
    return starts


def _room_at(player: Entity, point: Vector3, mask: int) -> Vector3 | None:
    """Editors leave starts a little way into the floor."""
    mins, maxs = player.physics.mins, player.physics.maxs
    for lift in (0, UNIT, 10 * UNIT, 25 * UNIT):
        lifted = point + (0, lift, 0)
        if not cellwright.trace(lifted, lifted, mins, maxs, player, mask).startSolid:
            return lifted
    return None


def _around(centre: Vector3, spacing: float) -> Iterator[Vector3]:
    for ring in range(1, RINGS + 1):
        for step in range(6 * ring):
            angle = tau * step / (6 * ring)
            yield centre + Vector3(sin(angle), 0, cos(angle)) * (ring * spacing)


def _standing_room(player: Entity, point: Vector3, drop: float) -> Vector3 | None:
    has_floor = cellwright.trace(point, point - (0, drop, 0), ignore=player).hit
    return _room_at(player, point, cellwright.MASK_PLAYER) if has_floor else None


def _room_beside(player: Entity, centre: Vector3) -> Vector3 | None:
    """A free place with a floor, which it could walk to from there."""
    physics = player.physics
    walls = cellwright.MASK_PLAYER & ~cellwright.CONTENTS_BODY
    for point in _around(centre, SPACING):
        if not cellwright.trace(centre, point, physics.mins, physics.maxs, player, walls).hit:
            if (room := _standing_room(player, point, 2)) is not None:
                return room
    return None


def _open_ground(player: Entity, level: Entity) -> Vector3:
    """For a level without starts: the origin if there is room, or else near its middle."""
    low, high = level.mins, level.maxs
    middle = (low + high) * (0.5, 0, 0.5)
    spacing = min(high.x - low.x, high.z - low.z) / (2 * RINGS + 2)
    for point in (Vector3(0, 0, 0), middle, *_around(middle, spacing)):
        if (room := _standing_room(player, point, high.y - low.y)) is not None:
            return room
    return Vector3(0, 0, 0)


def chooseStart(player: Entity) -> tuple[Vector3, float]:
    """A position and a yaw. It is where nobody stands, if there is such a place."""
    starts, level = _starts(player.spaceID), cellwright.levelOf(player.spaceID)
    if not starts:
        return (_open_ground(player, level) if level else Vector3(0, 0, 0)), 0
    for start in starts:
        if (room := _room_at(player, start.position, cellwright.MASK_PLAYER)) is not None:
            return room, start.yaw
    start = random.choice(starts)
    centre = _room_at(player, start.position, cellwright.MASK_SOLID)
    centre = start.position.copy() if centre is None else centre
    room = _room_beside(player, centre)
    return (centre if room is None else room), start.yaw
