"""Awaited calls between roles: the Python half of server/binding/replies.c."""

from __future__ import annotations

import sys

from _cellwright_core import DestroyedError, _report
from cellwright.tasks import Future, RemoteError, check_seconds

from . import per_cell, role, scheduler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# As cw_reply_status in server/link/mail.h.
ANSWERED, RAISED, GONE = range(3)
MAX_UNANSWERED = 1_000_000
MAX_MESSAGE_CHARACTERS = 1000


class Call(Future):
    """The result of a remote call."""

    __slots__ = ("_what", "_timer")

    def __init__(self, what: str) -> None:
        super().__init__()
        self._what = what
        self._timer: Any = None

    def __bool__(self) -> bool:
        raise TypeError(f"{self._what} answers later: await it for its result")


_unanswered: dict[int, Call] = {}
per_cell.keep(sys.modules[__name__], _unanswered=dict)
scheduler.on_reset.append(lambda: _unanswered.clear())
_last_id = 0  # it goes on from world to world, so a late reply finds nothing


def expect(what: str, timeout: float) -> tuple[Call, int]:
    global _last_id
    check_seconds("a time-out", timeout)
    if len(_unanswered) >= MAX_UNANSWERED:
        raise RuntimeError(f"{MAX_UNANSWERED} calls are already waiting for their results")
    _last_id = reply_id = _last_id + 1
    call = _unanswered[reply_id] = Call(what)

    def give_up() -> None:
        if _unanswered.pop(reply_id, None) is not None and not call.done():
            call.set_exception(TimeoutError(f"{what} did not answer within {timeout:g} s"))

    call._timer = scheduler.after(timeout, give_up)
    return call, reply_id


def take(reply_id: int, status: int, value: Any) -> None:
    call = _unanswered.pop(reply_id, None)
    if call is None or call.done():
        return
    scheduler.cancel(call._timer)
    if status == ANSWERED:
        call.set_result(value)
    elif status == GONE:
        call.set_exception(DestroyedError(f"{call._what} cannot answer: the entity is gone"))
    else:
        call.set_exception(RemoteError(f"{call._what} raised {value}"))


def message_of(error: BaseException) -> str:
    try:
        message = f"{type(error).__name__}: {error}"[:MAX_MESSAGE_CHARACTERS]
    except Exception:
        message = type(error).__name__
    return message.encode(errors="backslashreplace").decode()


def answer(ticket: bytes, where: str, entity: Any, result: Any, error: Any) -> None:
    """Replies with what a method returned or raised. If that is a future, once it is done."""
    engine: Any = role.native
    if isinstance(result, Future):
        result.add_done_callback(
            lambda done: answer(ticket, where, entity, done._result, done._exception)
        )
        return
    if error is None:
        try:
            engine._sendReply(ticket, ANSWERED, result)
            return
        except Exception as mistake:
            _report(mistake, where)
            error = mistake
    is_gone = isinstance(error, DestroyedError) and entity.isDestroyed
    engine._sendReply(ticket, GONE if is_gone else RAISED, message_of(error))
