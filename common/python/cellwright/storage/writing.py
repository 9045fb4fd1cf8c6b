"""Storing and deleting entities. One with two parts is its base's, which lends the cell its row."""

from __future__ import annotations

from _cellwright_host import role

from ..tasks import Future
from . import other_role
from .state import (
    Reply,
    ask,
    confirmation,
    is_ghost,
    keep_here_until,
    listen,
    on_cell,
    own_type,
    state,
    target_of,
    type_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .state import Callback, Entity


def _claim_of(entity: Entity) -> tuple[int, int, bool, bool]:
    engine: Any = role.native
    claim: tuple[int, int, bool, bool] = (
        engine._claimOfGhost(entity)
        if is_ghost(entity)
        else on_cell(entity, lambda: state.native.claim_of(entity))
    )
    return claim


def databaseID(entity: Entity) -> int:
    """0 unless it is stored."""
    return _claim_of(entity)[0]


def wasLoaded(entity: Entity) -> bool:
    """Whether it came from the store, rather than being new."""
    return _claim_of(entity)[3]


def has_base(entity: Entity) -> bool:
    return role.name == "cell" and bool(state.native.has_other_part(entity))


def _has_cell(entity: Entity) -> bool:
    return role.name == "base" and bool(state.native.has_other_part(entity))


def _is_logged_in(entity: Entity) -> bool:
    return entity.className == state.player and getattr(entity, "client", None) is not None


def write_own(entity: Entity, auto_load: bool | None = None, name: str = "") -> Future:
    """What this role holds of it."""
    future = Future()
    is_new = not databaseID(entity)
    ticket = listen(lambda reply: future.set_result(reply.is_ok and is_whole))
    is_whole = state.native.write(entity, ticket, auto_load, name)
    if is_new:
        state.unconfirmed.add(databaseID(entity))
    return future


def write_whole(entity: Entity, auto_load: bool | None, done: Callable[[bool], object]) -> None:
    if entity.isDestroyed:
        done(False)
    elif has_base(entity):
        other_role.ask("write whole", (entity.id, auto_load), lambda ok: done(bool(ok)))
    elif _has_cell(entity):
        _write_both(entity, auto_load, done)
    else:
        # A player that was deleted while it played gets its name back.
        name = entity.loginName if role.name == "cell" and _is_logged_in(entity) else ""
        write_own(entity, auto_load, name).add_done_callback(lambda own: done(own.result()))


def _write_both(entity: Entity, auto_load: bool | None, done: Callable[[bool], object]) -> None:
    own = write_own(entity, auto_load)

    def on_cell_written(ok: bool | None) -> None:
        if ok is not None:
            own.add_done_callback(lambda _: done(bool(ok and own.result())))
        elif entity.isDestroyed or _has_cell(entity):
            own.add_done_callback(lambda _: _confirm_earlier(own.result(), done))
        else:
            write_whole(entity, None, done)  # the cell part has come back as `cellData`

    id, epoch, _, _ = state.native.claim_of(entity)

    def ask_cell() -> None:
        other_role.ask("write cell part", (entity.id, id, epoch), on_cell_written)

    if id in state.unconfirmed and other_role.is_apart():
        own.add_done_callback(lambda _: ask_cell() if own.result() else done(False))
    else:
        ask_cell()


def _confirm_earlier(ok: bool, done: Callable[[bool], object]) -> None:
    """The cell part has gone meanwhile, and was written as it went."""

    def on_reply(reply: Reply) -> None:
        done(ok and reply.is_ok)

    ask("sync", on_reply)


def writeToDB(entity: Entity, callback: Callback = None, autoLoad: bool | None = None) -> Future:
    """Stores it, from now on. `callback(ok, entity)` runs once that is durable."""
    future = confirmation(callback, f"{entity.className} {entity.id}: writeToDB", entity)
    if is_ghost(entity):
        from .gathering import write_on_real

        _follow(write_on_real(entity, autoLoad), future)
    else:
        on_cell(entity, _write_real, entity, autoLoad, future)
    return future


def _follow(remote: Any, future: Future) -> None:
    remote.add_done_callback(
        lambda done: future.set_result(done.exception() is None and bool(done.result()))
    )


def _write_real(entity: Entity, autoLoad: bool | None, future: Future) -> None:
    kind = type_of(entity.className)
    if not databaseID(entity) and not has_base(entity):
        own_type(kind.name, "store")
        if _is_logged_in(entity) and not kind.is_persistent:
            state.native.warn(f"{kind.name} has no <Persistent> property, so it is never stored")
            ask("sync", lambda reply: future.set_result(False))
            return
    if autoLoad and not any(each.is_persistent for each in state.types):
        raise RuntimeError("no type has a <Persistent> property, so nothing loads at start")
    auto_load = None if autoLoad is None else bool(autoLoad)
    keep_here_until(future, entity.id)
    _now_or_at_commit(future, lambda: write_whole(entity, auto_load, future.set_result))


def _now_or_at_commit(future: Future, action: Callable[[], object]) -> None:
    if state.transaction:
        state.transaction.put_off(action, future)
    else:
        action()


def delete_live(entity: Entity, future: Future) -> None:
    if is_ghost(entity):
        from .gathering import delete_on_real

        _follow(delete_on_real(entity), future)
    else:
        on_cell(entity, _delete_real, entity, future)


def _delete_real(entity: Entity, future: Future) -> None:
    if has_base(entity):
        raise ValueError(f"{entity.className} has a base part, so only the base can delete it")
    if not databaseID(entity):
        _now_or_at_commit(future, lambda: future.set_result(False))
        return
    keep_here_until(future, entity.id)
    transaction = state.transaction
    if transaction:
        transaction.add(entity)
        transaction.confirmed.add_done_callback(lambda done: future.set_result(done.result()))
        state.native.delete(entity, 0)
    else:
        state.native.delete(entity, listen(lambda reply: future.set_result(reply.is_ok)))
    if _has_cell(entity):
        id = entity.id
        _now_or_at_commit(Future(), lambda: other_role.ask("forget", (id,), lambda ok: None))


def deleteFromDB(what: Entity, idOrName: object = None, callback: Callback = None) -> Future:
    """Takes an entity, or a type and an id or name. One that is live stays, and is not stored."""
    is_entity = not isinstance(what, (str, type))
    if is_entity and callback is None:
        idOrName, callback = None, idOrName
    future = confirmation(callback, "deleteFromDB")
    if is_entity:
        delete_live(what, future)
        return future
    kind = own_type(what, "delete")
    target = target_of(kind, idOrName)

    def on_reply(reply: Reply) -> None:
        if reply.status == "busy":
            ask("peek", on_holder_found, kind, target)
        else:
            future.set_result(reply.is_ok)

    def on_holder_found(row: Reply) -> None:
        entity = state.native.live(row.id) if row.is_ok else None
        if entity is not None:
            delete_live(entity, future)
        else:
            ask("delete", lambda reply: future.set_result(reply.is_ok), kind, target)

    live = state.native.live(target) if isinstance(target, int) else None
    if live is not None and live.className == kind.name:
        delete_live(live, future)
    else:
        _now_or_at_commit(future, lambda: ask("delete", on_reply, kind, target))
    return future


def before_destroy(entity: Entity, deletes: object, writes: object) -> bool:
    """Does what the arguments of a base's `destroy` ask. Returns whether to skip its last write."""
    if deletes:
        delete_live(entity, Future())
    elif writes and not databaseID(entity):
        writeToDB(entity)
    return writes is not None and not writes


def on_refusal(reply: Reply) -> None:
    """Keeps the live entity true to its row."""
    entity = state.native.live(reply.id)
    if entity is None or reply.subject != "create" and reply.status == "unavailable":
        return
    label = f"{entity.className} {entity.id}"
    if reply.subject == "create":
        state.native.warn(f"{label} is not stored: {reply.text}")
        state.native.forget(entity)
        if _is_logged_in(entity):
            entity.disconnect(f"the server could not store this player: {reply.text}")
    elif reply.status in ("duplicate", "invalid"):
        state.native.warn(f"{label} is not wholly stored: {reply.text}")
    elif reply.status == "not found" and has_base(entity) and other_role.is_apart():
        # Its write may have overtaken the one with which its base makes the row.
        other_role.ask("write again", (entity.id, reply.id), lambda ok: None)
    else:
        _lose_row(entity, reply.text)


def _lose_row(entity: Entity, cause: str) -> None:
    """It could only go on with what the store will never have. Its base ends a cell part."""
    row, is_cell_part = databaseID(entity), has_base(entity)
    state.native.forget(entity)
    if is_cell_part:
        other_role.ask("lose row", (entity.id, row, cause), lambda ok: None)
    else:
        label = f"{entity.className} {entity.id}"
        state.native.warn(f"{label} is destroyed, since it has lost its row: {cause}")
        state.native.destroy(entity)


def _write_whole_for_cell(
    done: Callable[[bool | None], object], id: int, auto_load: bool | None
) -> None:
    entity = other_role.entity(id)
    if entity is None:
        done(False)
    else:
        write_whole(entity, auto_load, done)


def _write_cell_part(done: Callable[[bool | None], object], id: int, row: int, epoch: int) -> None:
    entity = other_role.entity(id)
    if entity is None:
        done(None)
        return
    if databaseID(entity) != row:
        state.native.adopt(entity, row, epoch, True, False)
    write_own(entity).add_done_callback(lambda own: done(own.result()))


def _write_again(done: Callable[[bool | None], object], id: int, row: int) -> None:
    entity = other_role.entity(id)
    if entity is not None and databaseID(entity) == row:
        write_whole(entity, None, done)
    else:
        done(False)


def _forget(done: Callable[[bool | None], object], id: int) -> None:
    entity = other_role.entity(id)
    if entity is not None:
        state.native.forget(entity)
    done(True)


def _lose_row_for_cell(done: Callable[[bool | None], object], id: int, row: int, why: str) -> None:
    entity = other_role.entity(id)
    if entity is not None and databaseID(entity) == row:
        _lose_row(entity, why)
    done(True)


other_role.services.update(
    {
        "write whole": _write_whole_for_cell,
        "write cell part": _write_cell_part,
        "write again": _write_again,
        "forget": _forget,
        "lose row": _lose_row_for_cell,
    }
)
