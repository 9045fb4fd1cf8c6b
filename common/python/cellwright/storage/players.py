"""The stored player of a login. Its role asks on each tick, until that is ready."""

from __future__ import annotations

from _cellwright_host import role

from .loading import fill
from .state import Reply, ask, name_key, release, state
from .writing import write_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .state import Entity

LONGEST_WAIT_SECONDS = 30


class Fetch:
    def __init__(self, name: str) -> None:
        self.name = name
        self.reply: Reply | None = None
        self.ticks = 0
        self.tended_at: float | None = None
        self.is_wanted = True  # it was asked about on this tick
        self.ask()

    def ask(self) -> None:
        self.reply = None
        ask("load", self._on_reply, state.type_named[state.player], name_key(self.name))

    def _on_reply(self, reply: Reply) -> None:
        if state.fetches.get(self.name) is self:
            self.reply = reply
        elif reply.is_ok:
            release(reply)

    def give_up(self) -> None:
        del state.fetches[self.name]
        if self.reply and self.reply.is_ok:
            release(self.reply)


def _make_way(entity: Entity) -> None:
    """A script has loaded the player while it was away."""
    if entity is not None and entity.client is None:
        state.native.destroy(entity)


def fetch_player(name: str) -> bool | str:
    """True when it is ready, False while it is not, or why the login is refused."""
    fetch = state.fetches.get(name)
    if fetch is None:
        if state.failure is not None:
            return "the server cannot reach its store; try again later"
        fetch = state.fetches[name] = Fetch(name)
    fetch.is_wanted = True
    state.native.ask_for_tending()
    reply = fetch.reply
    if reply and reply.status in ("ok", "not found"):
        return True
    if reply and reply.status != "busy":
        return f"the server could not load this player: {reply.text}"
    if fetch.ticks > LONGEST_WAIT_SECONDS * state.tick_rate:
        return "the server's store did not give this player in time; try again later"
    if reply:
        _make_way(state.native.live(reply.id))
        fetch.ask()
    return False


def bind_player(entity: Entity, name: str) -> None:
    row = state.fetches.pop(name).reply
    assert row
    if row.is_ok:
        state.native.adopt(entity, row.id, row.epoch, False, True)
        fill(entity, row)
        return
    identifier = state.type_named[state.player].identifier
    if identifier and getattr(entity, identifier, None) == "":
        setattr(entity, identifier, name)
    write_own(entity, name=name)


def tend() -> None:
    """A cluster's member sends to the store twice a tick, and a login is asked about once."""
    engine: Any = role.native
    now = engine.time()
    for fetch in [each for each in state.fetches.values() if each.tended_at != now]:
        fetch.tended_at = now
        if not fetch.is_wanted:
            fetch.give_up()
        fetch.is_wanted = False
        fetch.ticks += 1
    if state.fetches:
        state.native.ask_for_tending()
