"""What server/persist_script calls, and the one list of the names that scripts get."""

from __future__ import annotations

import cellwright
from _cellwright_host import role, shared

from . import loading, other_role, players, transactions, writing
from .loading import load_at_start
from .players import bind_player, fetch_player
from .state import Reply, StoredType, StoreError, call_main, state
from .writing import before_destroy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["before_destroy", "bind_player", "fetch_player", "load_at_start"]


def install() -> None:
    engine: Any = role.native
    engine.Entity.writeToDB = writing.writeToDB
    engine.Entity.databaseID = property(writing.databaseID)
    engine.Entity.wasLoaded = property(writing.wasLoaded)
    exported: dict[str, object] = {
        "StoreError": StoreError,
        "TransactionError": transactions.TransactionError,
        "deleteFromDB": writing.deleteFromDB,
        "loadEntity": loading.loadEntity,
        "lookUp": loading.lookUp,
        "transaction": transactions.transaction,
    }
    if role.name == "base":
        exported["createEntityFromDBID"] = loading.createEntityFromDBID
        exported["createEntityAnywhereFromDBID"] = loading.createEntityFromDBID
        exported["lookUpEntityByDBID"] = loading.lookUpEntityByDBID
    else:
        from .gathering import gather

        exported["gather"] = gather
    shared.handlers[other_role.QUESTION] = other_role.on_question
    shared.handlers[other_role.ANSWER] = other_role.on_answer
    vars(cellwright).update(exported)
    cellwright.__all__.extend(exported)


def start(native: object, types: list[tuple[Any, ...]], player: str, tick_rate: float) -> None:
    state.reset(native, [StoredType(fields) for fields in types], player, tick_rate)


def stop() -> None:
    state.reset(None, [], "", 1)


def _on_health(reply: Reply) -> None:
    state.failure = None if reply.is_ok else reply.text
    if reply.is_ok:
        call_main("onStoreRecovered")
    else:
        call_main("onStoreFailed", reply.text)


def answer(fields: tuple[Any, ...]) -> None:
    reply = Reply(fields)
    if reply.subject == "health":
        return _on_health(reply)
    if reply.subject == "create":
        state.unconfirmed.discard(reply.id)
    if not reply.is_ok and reply.subject in ("create", "write"):
        writing.on_refusal(reply)
    listener = state.listeners.pop(reply.ticket, None)
    if listener and listener(reply):
        state.listeners[reply.ticket] = listener


def tend() -> None:
    """At the end of a tick for which it was asked."""
    if state.transaction:
        state.transaction.roll_back("its block was still open when the tick ended")
    players.tend()
