"""Looking at entities, making them and removing them."""

from collections import Counter
from typing import Any

import cellwright

from . import server, world
from .commands import CommandError, Result, command
from .parameters import Class, Entity, Player
from .text import counted, printable, shortened, suggestion, table

SPAWN_DISTANCE = 2
# Far enough above the player that the item is not also picked up by touch.
GIFT_OFFSET = (0, 100, 0)
KILLS_PER_TICK = 2000
ENGINE_ATTRIBUTES = ("spaceID", "position", "direction", "velocity", "nextThink", "isWitnessed")


def _name(entity: Any) -> str:
    return f"{entity.className} {entity.id}"


def _summary(entity: Any) -> dict[str, Any]:
    name = entity.loginName if entity.client else str(entity.targetname)
    return {"id": entity.id, "type": entity.className, "space": entity.spaceID,
            "position": list(entity.position), "name": name}


def _listing(entities: list[Any]) -> Result:
    data = [_summary(each) for each in entities]
    rows = [(each["id"], each["type"], each["space"],
             " ".join(f"{axis:.1f}" for axis in each["position"]), each["name"]) for each in data]
    return Result(table([("id", "type", "space", "position", "name"), *rows]), data)


@command
def ent_list(class_: Class = "", *, limit: int = 1000) -> Result:
    """Lists entities, or those of one class."""
    found = world.entities_of(class_) if class_ else list(cellwright.entities.values())
    result = _listing(found[:max(limit, 0)])
    result.text += f"\n{counted(len(found), 'entity', 'entities')}"
    if len(found) > len(result.data):
        kinds = Counter(each.className for each in found).most_common()
        result.text += f" ({', '.join(f'{count:,} {kind}' for kind, count in kinds)})"
        result.text += f"; limit={len(found)} shows them all"
    return result


def _read(entity: Any, name: str) -> object:
    """A script's own property or converter may raise."""
    value = entity
    try:
        for part in name.split("."):
            value = getattr(value, part)
        repr(value)
    except Exception as error:
        return f"<{type(error).__name__}: {error}>"
    return value


@command
def ent_info(id: Entity) -> Result:
    """Shows an entity's place, properties and script attributes."""
    groups = {"engine": ENGINE_ATTRIBUTES, "properties": world.property_names(id),
              "attributes": [name for name in vars(id) if str(name).isidentifier()]}
    data = {group: {name: _read(id, name) for name in names} for group, names in groups.items()}
    lines = [_name(id) + (f", played by {printable(id.loginName)}" if id.client else "")]
    for group, values in data.items():
        rows = table(("", name, repr(value)) for name, value in values.items())
        lines += [group, rows] if values else []
    return Result("\n".join(lines), {**_summary(id), **data})


@command
def ent_remove(id: Entity) -> str:
    """Destroys an entity."""
    if id.client:
        raise CommandError(f"{_name(id)} is the player {id.loginName!r}; use kick")
    id.destroy()
    return f"removed {_name(id)}"


@command
async def kill(class_: Class) -> Result:
    """Destroys every entity of a class and its subclasses, except players."""
    count = 0
    for each in world.entities_of(class_):
        if not each.isDestroyed and not each.client:
            each.destroy()
            count += 1
            if count % KILLS_PER_TICK == 0:
                await server.wait()
    return Result(f"removed {counted(count, 'entity', 'entities')}", {"removed": count})


def _or_only_player(player: Any) -> Any:
    everyone = [player] if player else list(world.players().values())
    if len(everyone) != 1:
        raise CommandError(f"name a player: there are {len(everyone)}")
    return everyone[0]


def _spawn(kind: str, player: Any, position: Any, properties: dict[str, Any]) -> Any:
    try:
        return cellwright.spawn(kind, position, (0, 0, player.direction[2]), player.spaceID,
                                **properties)
    except (cellwright.SpawnError, AttributeError, TypeError, ValueError) as error:
        raise CommandError(shortened(str(error))) from error


@command
def spawn(class_: Class, player: Player = None, **properties: object) -> Result:
    """Spawns an entity just in front of a player.

    PLAYER may be left out when there is only one. NAME=VALUE sets a property.
    """
    player = _or_only_player(player)
    ahead = cellwright.forward(player)
    ahead.y = 0
    is_clear = not cellwright.trace(player.position, player.position + ahead * (SPAWN_DISTANCE + 1),
                                    ignore=player).hit
    entity = _spawn(class_, player, player.position + ahead * SPAWN_DISTANCE * is_clear, properties)
    return Result(f"spawned {_name(entity)}", {"id": entity.id, "type": entity.className})


def _give_entity(kind: str, player: Any, count: int) -> str:
    item = _spawn(kind, player, player.position + GIFT_OFFSET, {})
    if item.isDestroyed:
        raise CommandError(f"the {kind} destroyed itself")
    if not hasattr(item, "giveTo"):
        item.teleport(None, player.position, item.direction)
        for _ in range(count - 1):
            _spawn(kind, player, player.position, {})
        return f"put {count} {kind} where {printable(player.loginName)} stands"
    try:
        taken = sum(bool(item.giveTo(player)) for _ in range(count))
    finally:
        if not item.isDestroyed:
            item.destroy()
    if not taken:
        raise CommandError(f"{player.loginName!r} did not take the {kind}")
    return f"gave {taken} {kind} to {printable(player.loginName)}"


@command
def give(item: str, player: Player = None, count: int = 1) -> str:
    """Gives a player an item: a class such as weapon_nailgun, or a name in the inventory.

    A class's `giveTo(player)` does it; a class without one is spawned where the player stands. Any
    other name goes to the player's `giveItem(name, count)`.
    """
    player, kind = _or_only_player(player), world.match_class(item)
    if not 1 <= count <= (KILLS_PER_TICK if kind else 2**31 - 1):
        raise CommandError(f"cannot give {count} of them")
    if kind:
        return _give_entity(kind, player, count)
    if not hasattr(player, "giveItem"):
        raise CommandError(f"{player.className} has no giveItem, and there is no class {item!r}"
                           + suggestion(item, world.class_names()))
    if player.giveItem(item, count) is False:
        raise CommandError(f"{player.loginName!r} did not take the {item!r}")
    return printable(f"gave {count} {item} to {player.loginName}")


@command
def why(player: Entity, id: Entity) -> str:
    """Says why a player's client does or does not have an entity."""
    return printable(cellwright.why(player, id))
