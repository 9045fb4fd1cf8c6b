"""All that the layer remembers about the running world, and its requests to the store."""

from __future__ import annotations

from _cellwright_host import per_cell, role

from ..tasks import Future, run_callback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .gathering import Gathering
    from .players import Fetch
    from .transactions import Transaction

    Entity: TypeAlias = Any
    Callback: TypeAlias = Callable[..., object] | None
    # A property's index, or BY_NAME, and the encoded value.
    Key: TypeAlias = tuple[int, bytes]

BY_NAME = -1
NO_KEY = (0, b"")
MAX_DATABASE_ID = 2**63 - 1


class StoreError(RuntimeError):
    """The store could not say whether there is such an entity, or it could not be made."""


class StoredType:
    """server/persist_script/storage.c gives the fields."""

    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.index: int = fields[0]
        self.name: str = fields[1]
        self.holder: str = fields[2]  # the role that loads it
        self.is_persistent: bool = fields[3]
        self.has_unique: bool = fields[4]
        self.identifier: str | None = fields[5]
        self.indexed: list[str] = fields[6]


class Reply:
    """server/persist_script/storage.c gives the fields."""

    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.ticket: int = fields[0]
        self.subject: str = fields[1]
        self.status: str = fields[2]
        self.text: str = fields[3]
        self.type: int = fields[4]
        self.id: int = fields[5]
        self.epoch: int = fields[6]
        self.cell_part: bytes = fields[7]
        self.base_part: bytes = fields[8]
        self.found: list[int] = fields[9]
        self.is_ok = self.status == "ok"


class State:
    def __init__(self) -> None:
        self.reset(None, [], "", 1)

    def reset(self, native: Any, types: list[StoredType], player: str, tick_rate: float) -> None:
        self._native = native
        self.types = types
        self.type_named = {each.name: each for each in types}
        self.player, self.tick_rate = player, tick_rate
        self.last_ticket = 0
        # Each gets the replies with its ticket, and returns True while more are to come.
        self.listeners: dict[int, Callable[[Reply], bool | None]] = {}
        self.unconfirmed: set[int] = set()  # rows whose creation may yet be refused
        self.failure: str | None = None
        self.transaction: Transaction | None = None
        self.gatherings: dict[int, list[Gathering]] = {}  # under way, by the id of each entity
        self.fetches: dict[str, Fetch] = {}
        self.awaited_from_other_role: dict[int, Callable[[bool | None], object]] = {}

    @property
    def native(self) -> Any:
        if self._native is None:
            raise RuntimeError(
                "no world is running: call this from onStart, from an entity's method, or inside "
                "`with Sim()`"
            )
        return self._native


state = State()
per_cell.keep_whole(state)


def on_cell(place: Entity | int, function: Callable[..., Any], *arguments: object) -> Any:
    """Calls it with the state of an entity's cell, which in a test may not be the one in place."""
    return per_cell.visit(place, function, *arguments) if per_cell.visit else function(*arguments)


def is_ghost(entity: Entity) -> bool:
    return bool(per_cell.visit) and getattr(entity, "isGhost", False)


def cell_of(entity: Entity) -> int | None:
    """None for a ghost, and 0 outside a cluster."""
    cell: int | None = None if is_ghost(entity) else on_cell(entity, lambda: per_cell.cell)
    return cell


def keep_here_until(future: Future, *ids: int) -> None:
    """So that what follows it finds those entities real."""
    if per_cell.visit and not future.done():
        native = state.native

        def count(is_awaited: bool) -> None:
            for id in ids:
                native.await_reply(id, is_awaited)

        count(True)
        future.add_done_callback(lambda _: count(False))


def new_ticket() -> int:
    state.last_ticket += 1
    return state.last_ticket


def listen(listener: Callable[[Reply], bool | None]) -> int:
    ticket = new_ticket()
    state.listeners[ticket] = listener
    return ticket


def ask(
    request: str,
    listener: Callable[[Reply], bool | None],
    kind: StoredType | None = None,
    target: int | Key = 0,
) -> None:
    """`target` is a database id or a key."""
    id, key = (target, NO_KEY) if isinstance(target, int) else (0, target)
    state.native.send(request, listen(listener), kind.index if kind else 0, id, 0, key)


def release(row: Reply) -> None:
    """Gives back a row that was loaded for nothing."""
    state.native.send("release", 0, row.type, row.id, row.epoch, NO_KEY)


def type_of(name: str | type) -> StoredType:
    text = name.__name__ if isinstance(name, type) else name
    if not isinstance(text, str):
        raise TypeError(f"an entity type is a name or a class, not {type(name).__name__}")
    if state.native and text not in state.type_named:
        raise ValueError(f"entities.xml lists no type {text!r}")
    return state.type_named[text]


def own_type(name: str | type, verb: str) -> StoredType:
    kind = type_of(name)
    if kind.holder != role.name:
        has = "has a" if kind.holder == "base" else "has no"
        raise ValueError(f"{kind.name} {has} base part, so only the {kind.holder} can {verb} it")
    return kind


def name_key(name: str) -> Key:
    return BY_NAME, name.encode()


def target_of(kind: StoredType, id_or_name: object) -> int | Key:
    """An integer is a database id. Anything else is its identifier, or else a login name."""
    if isinstance(id_or_name, int):
        if not 0 < id_or_name <= MAX_DATABASE_ID:
            raise ValueError(f"{id_or_name} is not a database id")
        return id_or_name
    if kind.identifier:
        key: Key = state.native.encode_key(kind.index, kind.identifier, id_or_name)
        return key
    if kind.name == state.player and isinstance(id_or_name, str):
        return name_key(id_or_name)
    raise ValueError(f"{kind.name} has no persistent <Identifier>, so it needs a database id")


def check_callback(callback: Callback) -> None:
    if callback is not None and not callable(callback):
        raise TypeError(f"a callback must be callable, not {type(callback).__name__}")


def call(callback: Callback, where: str, *arguments: object) -> None:
    if callback is not None:
        run_callback(callback, where, *arguments)


def call_main(name: str, *arguments: object) -> None:
    call(getattr(state.native.main(), name, None), f"the store, main.{name}", *arguments)


def confirmation(callback: Callback, where: str, *details: object) -> Future:
    """A future of whether something is durable, which the callback hears first."""
    check_callback(callback)
    future = Future()
    if callback is not None:
        future.add_done_callback(lambda done: call(callback, where, done.result(), *details))
    return future
