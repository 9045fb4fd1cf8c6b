"""Finding stored entities, and bringing them to life."""

from __future__ import annotations

from _cellwright_core import SpawnError

from ..tasks import Future
from .state import (
    MAX_DATABASE_ID,
    Reply,
    StoredType,
    StoreError,
    ask,
    call,
    call_main,
    check_callback,
    own_type,
    release,
    state,
    target_of,
    type_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .state import Callback, Entity, Key

# A row that was held when it was asked for may have been released since.
MOST_ATTEMPTS = 3


def _give_up(row: Reply, error: Exception) -> StoreError:
    message = f"cannot load {state.types[row.type].name} {row.id}: {error}"
    state.native.warn(message)
    release(row)
    return StoreError(message)


def _create(row: Reply) -> Entity:
    try:
        entity = state.native.create(row.type)
    except (SpawnError, TypeError, ValueError) as error:
        raise _give_up(row, error) from None
    state.native.adopt(entity, row.id, row.epoch, False, True)
    return entity


def fill(entity: Entity, row: Reply) -> None:
    """If it fails, the row is free again, and as it was."""
    try:
        state.native.fill(entity, row.cell_part, row.base_part)
    except Exception as error:
        state.native.forget(entity)
        raise _give_up(row, error) from None


def _fill_or_discard(entity: Entity, row: Reply) -> None:
    try:
        fill(entity, row)
    except StoreError:
        state.native.discard(entity)
        raise


def _load(kind: StoredType, target: int | Key, callback: Callback) -> Future:
    future = Future()
    attempts = 1

    def finish(entity: Entity, id: int, was_live: bool, error: StoreError | None = None) -> None:
        call(callback, "loadEntity", entity, id, was_live)
        if error:
            future.set_exception(error)
        else:
            future.set_result(entity)

    def on_reply(reply: Reply) -> None:
        nonlocal attempts
        if reply.is_ok:
            try:
                entity = _create(reply)
                _fill_or_discard(entity, reply)
            except StoreError as error:
                return finish(None, reply.id, False, error)
            state.native.start(entity)
            finish(entity, reply.id, False)
        elif reply.status == "not found":
            finish(None, 0, False)
        elif reply.status != "busy":
            state.native.warn(f"cannot load a {kind.name}: {reply.text}")
            finish(None, 0, False, StoreError(reply.text))
        elif (live := state.native.live(reply.id)) is not None:
            finish(live, reply.id, True)
        elif attempts < MOST_ATTEMPTS:
            attempts += 1
            ask("load", on_reply, kind, target)
        else:
            finish(None, reply.id, True, StoreError(reply.text))

    ask("load", on_reply, kind, target)
    return future


def loadEntity(type: str | type, idOrName: object, callback: Callback = None) -> Future:
    """`callback(entity, databaseID, wasLive)`, with None if there is no such entity."""
    check_callback(callback)
    kind = own_type(type, "load")
    return _load(kind, target_of(kind, idOrName), callback)


def lookUp(type: str | type, callback: Callback = None, /, **where: object) -> Future:
    """`callback(ids)`, with the database ids of those whose indexed property has a value."""
    if callback is None and callable(where.get("callback")):
        callback = where.pop("callback")  # type: ignore[assignment]
    check_callback(callback)
    kind = type_of(type)
    if len(where) != 1:
        raise TypeError("lookUp takes one indexed property as a keyword, such as name='ann'")
    [(name, value)] = where.items()
    if name not in kind.indexed:
        known = ", ".join(kind.indexed) or "none"
        raise ValueError(f"{name} is not a persistent, indexed property; {kind.name} has {known}")
    future = Future()

    def on_reply(reply: Reply) -> None:
        is_answered = reply.status in ("ok", "not found")
        call(callback, "lookUp", reply.found if is_answered else None)
        if is_answered:
            future.set_result(reply.found)
        else:
            future.set_exception(StoreError(reply.text))

    ask("look up", on_reply, kind, state.native.encode_key(kind.index, name, value))
    return future


def createEntityFromDBID(type: str | type, id: int, callback: Callback = None) -> Future:
    """`callback(entity, databaseID, wasActive)`"""
    check_callback(callback)
    kind = own_type(type, "load")
    # Scripts of other engines pass 0 for none.
    return _load(kind, target_of(kind, id or MAX_DATABASE_ID), callback)


def lookUpEntityByDBID(type: str | type, id: int, callback: Callback = None) -> Future:
    """`callback(found)`: the entity if it is live, or else whether it is stored."""
    check_callback(callback)
    kind = own_type(type, "look up")
    future = Future()

    def on_reply(reply: Reply) -> None:
        entity = state.native.live(id) if reply.is_ok else None
        found = reply.is_ok if entity is None else entity
        call(callback, "lookUpEntityByDBID", found)
        future.set_result(found)

    ask("peek", on_reply, kind, target_of(kind, id))
    return future


def _start_all(rows: list[Reply]) -> None:
    """All exist before any is filled, so that their mailboxes find each other."""
    created, filled = [], []
    for row in rows:
        try:
            created.append((_create(row), row))
        except StoreError:
            pass  # it is in the log
    for entity, row in created:
        try:
            _fill_or_discard(entity, row)
            filled.append(entity)
        except StoreError:
            pass
    for entity in filled:
        if not entity.isDestroyed:
            state.native.start(entity)


def load_at_start() -> None:
    rows: list[Reply] = []

    def on_reply(reply: Reply) -> bool:
        if reply.subject == "load":
            rows.append(reply)
            return True
        if hasattr(state.native.main(), "onAutoLoadEntityCreate"):
            for row in rows:
                release(row)
                call_main("onAutoLoadEntityCreate", state.types[row.type].name, row.id)
        else:
            _start_all(rows)
        return False

    ask("load at start", on_reply)
