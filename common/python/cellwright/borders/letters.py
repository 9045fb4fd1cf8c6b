"""Running the calls that come from other cells, and the engine's actions that take two steps."""

from __future__ import annotations

import sys
from typing import Any

from _cellwright_core import DestroyedError, ScriptTimeout, _report
from _cellwright_host import replies
from _cellwright_host.loader import unbound

from ..gameplay.state import engine
from ..tasks import Future, adopt
from . import ACTION, FUNCTION, METHOD, forward, post

Entity = Any


def _find(entity: Entity, address: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """What to call, and its first arguments."""
    if address[0] == ACTION:
        # A world's property or method may hide the engine's, or have called it through `super()`.
        first, *others = address[1].split(".")
        found = getattr(engine.Entity, first).__get__(entity)
        for name in others:
            found = getattr(found, name)
        return found, ()
    kind, slot, place, name = address
    holder = entity if slot is None else getattr(entity, slot)
    if kind == METHOD:
        bases = type(holder).__mro__
        found = vars(bases[place]).get(name) if place < len(bases) else None
        found = found or unbound(type(holder), name)  # the scripts were reloaded meanwhile
    else:
        found = sys.modules.get(place) or __import__(place, fromlist=["*"])
        for part in name.split("."):
            found = getattr(found, part)
    if found is None:
        raise AttributeError(f"{type(holder).__name__} has no method {name}")
    return found, (holder,)


def _answer(origin: int, reply_id: int, entity: Entity, result: Any, error: Any) -> None:
    if isinstance(result, Future):
        result.add_done_callback(
            lambda done: _answer(origin, reply_id, entity, done._result, done._exception)
        )
        return
    if error is None:
        try:
            engine._reply(origin, (reply_id, replies.ANSWERED, result))
            return
        except Exception as mistake:
            _report(mistake, f"{entity.className} {entity.id}: answering another cell")
            error = mistake
    is_gone = isinstance(error, DestroyedError) and entity.isDestroyed
    status = replies.GONE if is_gone else replies.RAISED
    engine._reply(origin, (reply_id, status, replies.message_of(error)))


def _was_overtaken(address: tuple[Any, ...], error: BaseException) -> bool:
    """Its vehicle or its destination may have gone meanwhile, which no script could prevent."""
    needs_another = address in ((ACTION, "boardVehicle"), (ACTION, "teleport"))
    return needs_another and type(error) in (ValueError, DestroyedError, engine.GhostError)


def take_letter(entity: Entity, origin: int, message: tuple[Any, ...]) -> None:
    address, arguments, keywords, reply_id = message
    result = error = None
    try:
        function, first = _find(entity, address)
        result = adopt(function(*first, *arguments, **(keywords or {})), entity)
    except ScriptTimeout:
        raise
    except BaseException as raised:
        where = f"{entity.className} {entity.id}: {address[-1]}"
        if _was_overtaken(address, error := raised):
            engine._warn(f"{where} was dropped on its way from another cell: {error}")
        else:
            _report(error, where)
    if reply_id:
        _answer(origin, reply_id, entity, result, error)


def forward_action(entity: Entity, path: str, arguments: Any, keywords: Any) -> None:
    post(entity, (ACTION, path), arguments or (), keywords)


def forward_exposed(entity: Entity, *call: Any) -> None:
    post(entity, (FUNCTION, None, engine.__name__, "_runExposed"), call)


def call_clients(entity: Entity, *call: Any) -> None:
    if engine._isElsewhere(entity):
        forward(call_clients, entity, *call)
    else:
        engine._callClients(entity, *call)


def teleport_near(nearby: Entity, traveller: Entity, position: Any, direction: Any) -> None:
    """Only its own cell knows which space one that is out of reach is in."""
    if engine._isElsewhere(nearby):
        forward(teleport_near, nearby, traveller, position, direction)
    elif not traveller.isDestroyed:
        engine.Entity.teleport(traveller, nearby.spaceID, position, direction)


def introduce(entity: Entity, to: Entity, path: str) -> None:
    """Calls `to.PATH(entity)` by letter, which gives that cell a ghost of the entity."""
    if engine._isElsewhere(entity):
        forward(introduce, entity, to, path)
    else:
        forward_action(to, path, (entity,), None)


def _mark_world(entity: Entity, is_world: bool) -> None:
    if engine._isElsewhere(entity):
        forward(_mark_world, entity, is_world)
    else:
        engine._markWorld(entity, is_world)


def change_world(former: Entity, world: Entity) -> None:
    if former is not None:
        _mark_world(former, False)
    if world is not None:
        _mark_world(world, True)
