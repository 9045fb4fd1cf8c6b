"""Looking at entities, making them and removing them."""

import json
from collections import Counter
from typing import Annotated, Any

import cellwright
from _cellwright_host import classnames

from . import base, base_parts, server, world
from .commands import CommandError, Result, command
from .parameters import Class, Entity, Kind, Player, PlayerName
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


def _base_summary(id: int, kind: str, name: str) -> dict[str, Any]:
    return {"id": id, "type": kind, "space": 0, "position": None, "name": name}


def _row(summary: dict[str, Any]) -> tuple[object, ...]:
    place = " ".join(f"{axis:.1f}" for axis in summary["position"] or ())
    return summary["id"], summary["type"], summary["space"] or "base", place, summary["name"]


def _class_names() -> list[str]:
    """Also of the types that have no cell part."""
    kinds = (each for each in classnames.types if not each.has_part and not each.is_client_only)
    return sorted({*world.class_names(), *(name for each in kinds for name, _ in each.lineage)})


def _find_class(word: str) -> str:
    names = _class_names()
    alike = (each for each in names if each.lower() == word.lower())
    if name := word if word in names else next(alike, ""):
        return name
    raise CommandError(f"there is no class {word!r}{suggestion(word, names)}")


AnyClass = Annotated[str, Kind(_find_class, _class_names)]


@command
async def ent_list(class_: AnyClass = "", *, limit: int = 1000) -> Result:
    """Lists entities, or those of one class."""
    limit = min(max(limit, 0), 2**31)
    found = world.entities_of(class_) if class_ else list(cellwright.entities.values())
    kinds = Counter(each.className for each in found)
    data = [_summary(each) for each in found[:limit]]
    for kind, count, first in await base.ask(base_parts.list_entities, class_, limit) or ():
        kinds[kind] += count
        data += [_base_summary(id, kind, name) for id, name in first[:limit - len(data)]]
    text = table([("id", "type", "space", "position", "name"), *map(_row, data)])
    text += f"\n{counted(kinds.total(), 'entity', 'entities')}"
    if kinds.total() > len(data):
        text += f" ({', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())})"
        text += f"; limit={kinds.total()} shows them all"
    return Result(text, data)


def _section(heading: str, members: list[tuple[str, str]]) -> list[str]:
    return [heading, table(("", *each) for each in members)] if members else []


def _heading(kind: str, id: int, player: str) -> str:
    return f"{kind} {id}" + (f", played by {printable(player)}" if player else "")


def _describe(entity: Any) -> Result:
    groups = {"engine": ENGINE_ATTRIBUTES, "properties": world.property_names(entity),
              "attributes": base_parts.attribute_names(entity)}
    data = {group: {name: base_parts.read(entity, name) for name in names}
            for group, names in groups.items()}
    lines = [_heading(entity.className, entity.id, entity.loginName if entity.client else "")]
    for group, values in data.items():
        lines += _section(group, [(name, repr(value)) for name, value in values.items()])
    return Result("\n".join(lines), {**_summary(entity), **data})


@command
async def ent_info(id: PlayerName) -> Result:
    """Shows an entity's place, properties and script attributes, on the cell and on the base."""
    on_base = await base.ask(base_parts.describe, id)
    if not on_base:
        return _describe(world.find_entity(id))
    number, kind, player, text = on_base[0]
    entity, members = cellwright.entities.get(number), json.loads(text)
    result = _describe(entity) if entity else Result(_heading(kind, number, player),
                                                     _base_summary(number, kind, player))
    shown = [(name, written) for name, _, written in members]
    result.text = "\n".join([result.text, *_section("base", shown)])
    result.data["base"] = {name: value for name, value, _ in members}
    return result


@command
async def ent_remove(id: PlayerName) -> str:
    """Destroys an entity, with its base part."""
    if on_base := await base.ask(base_parts.remove, id):
        number, kind, player = on_base[0]
    else:
        entity = world.find_entity(id)
        number, kind = entity.id, entity.className
        if not (player := entity.client and entity.loginName):
            entity.destroy()
    if player:
        raise CommandError(f"{kind} {number} is the player {player!r}; use kick")
    return f"removed {kind} {number}"


@command
async def kill(class_: AnyClass) -> Result:
    """Destroys every entity of a class and its subclasses, except players."""
    count = sum(await base.ask(base_parts.kill, class_) or ())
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
