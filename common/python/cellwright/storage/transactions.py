"""Changing several entities together, or not at all."""

from __future__ import annotations

from _cellwright_host import per_cell

from ..tasks import Future, indivisible
from .state import Reply, ask, cell_of, confirmation, keep_here_until, listen, on_cell
from .state import state, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import TracebackType
    from typing import Any

    from .state import Callback, Entity

MAX_MEMBERS = 100_000


class TransactionError(RuntimeError):
    """A transaction could not begin, or was rolled back although its block did not raise."""


def _copy_cell_data(entity: Entity) -> dict[str, Any] | None:
    if not hasattr(entity, "cellData"):
        return None
    from copy import deepcopy

    copy: dict[str, Any] = deepcopy(entity.cellData)
    return copy


def _check_member(entity: Entity) -> None:
    if cell_of(entity) != per_cell.cell:
        raise TransactionError(
            f"{entity.className} {entity.id} is on another cell: bring it here first, with "
            "`await cellwright.gather(...)`"
        )
    id = state.native.claim_of(entity)[0]
    kind = type_of(entity.className)
    label = f"{kind.name} {entity.id}"
    if kind.is_persistent and not id:
        raise TransactionError(f"{label} is not stored: call its writeToDB first")
    if kind.has_unique and id in state.unconfirmed:
        raise TransactionError(
            f"{label} may yet be refused as a duplicate: wait for its first writeToDB"
        )


class Transaction:
    """One that begins inside another is a part of that one."""

    def __init__(self, *entities: Entity, callback: Callback = None) -> None:
        self.confirmed = confirmation(callback, "a transaction")
        self._given = entities
        self._outermost: Transaction | None = None
        self._members: dict[int, tuple[Entity, Any]] = {}  # each with its `cellData`, or None
        self._put_off: list[tuple[Callable[[], object], Future]] = []
        self._doom: str | None = None  # why it cannot commit
        # A test may act on any cell.
        self._cell = (cell_of(entities[0]) if entities else None) or per_cell.cell

    def __enter__(self) -> Transaction:
        on_cell(self._cell, self._begin)
        return self

    def _begin(self) -> None:
        if self._outermost:
            raise TransactionError("a transaction can be used once")
        for entity in self._given:
            _check_member(entity)
        state.native.ask_for_tending()
        self._outermost = state.transaction = state.transaction or self
        if self._outermost is not self:
            self._outermost.confirmed.add_done_callback(
                lambda done: self.confirmed.set_result(done.result())
            )
        self._add(self._given)
        indivisible.append("a transaction")

    def add(self, *entities: Entity) -> None:
        """Takes in more entities. Only their later changes can be rolled back."""
        on_cell(self._cell, self._add, entities)

    def _add(self, entities: tuple[Entity, ...]) -> None:
        outermost = self._outermost
        if outermost is None or outermost is not state.transaction:
            raise TransactionError("entities are added inside the transaction's `with` block")
        for entity in entities:
            _check_member(entity)
            if entity.id not in outermost._members:
                if len(outermost._members) == MAX_MEMBERS:
                    raise TransactionError(f"a transaction has at most {MAX_MEMBERS} entities")
                cell_data = _copy_cell_data(entity)
                state.native.enlist(entity)
                outermost._members[entity.id] = entity, cell_data

    def put_off(self, action: Callable[[], object], future: Future) -> None:
        """It runs if the transaction commits. Otherwise the future gets False."""
        self._put_off.append((action, future))

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        on_cell(self._cell, self._end, exception)

    def _end(self, exception: BaseException | None) -> None:
        outermost = self._outermost
        assert outermost
        indivisible.pop()
        if outermost is state.transaction:
            if outermost is not self:
                if exception is not None:
                    outermost._doom = f"one inside it raised {exception!r}"
                return
            if exception is None and self._doom is None:
                return self._commit()
            self.roll_back(self._doom or "it raised")
        if exception is None:
            raise TransactionError(f"the transaction was rolled back, since {outermost._doom}")

    def _commit(self) -> None:
        awaited, is_ok = 0, True

        def on_reply(reply: Reply) -> bool:
            nonlocal awaited, is_ok
            awaited, is_ok = awaited - 1, is_ok and reply.is_ok
            if awaited <= 0:
                self.confirmed.set_result(is_ok)
            return awaited > 0

        keep_here_until(self.confirmed, *self._members)
        ticket = listen(on_reply)
        awaited = state.native.commit(ticket)
        state.transaction = None
        if not awaited:
            del state.listeners[ticket]
            ask("sync", on_reply)
        for action, _ in self._put_off:
            action()

    def roll_back(self, cause: str) -> None:
        self._doom = cause
        for entity, cell_data in self._members.values():
            if cell_data is not None and not entity.isDestroyed and hasattr(entity, "cellData"):
                entity.cellData.clear()
                entity.cellData.update(cell_data)
        state.native.roll_back()
        state.transaction = None
        for future in (self.confirmed, *(future for _, future in self._put_off)):
            future.set_result(False)


def transaction(*entities: Entity, callback: Callback = None) -> Transaction:
    """For a `with` block. `callback(ok)` runs once its changes are durable, or rolled back."""
    return Transaction(*entities, callback=callback)
