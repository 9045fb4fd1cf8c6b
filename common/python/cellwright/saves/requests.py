"""What scripts ask of saves, and what server/script/saves.c calls to get it done."""

from __future__ import annotations

from _cellwright_core import _guarded

from ..gameplay.names import DEFAULT_SPACE
from ..gameplay.state import engine, state
from ..tasks import Future, run_callback
from . import SaveError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Callback = Callable[[Any], object] | None

NEW_SPACE = 0
MAX_NAME_BYTES = 255
MAX_WAITING = 1000
PUT, GET, DELETE, LIST = range(4)


class Request:
    def __init__(self, what: str, callback: Callback, on_reply: Callable[[Any], object]) -> None:
        if callback is not None and not callable(callback):
            raise TypeError(f"a callback must be callable, not {type(callback).__name__}")
        if len(state.save_requests) >= MAX_WAITING:
            raise SaveError(f"cannot {what}: {MAX_WAITING} requests are waiting already")
        self.what, self.callback, self.on_reply = what, callback, on_reply
        self.future = Future()
        state.last_save_request = self.ticket = state.last_save_request + 1
        state.save_requests[self.ticket] = self

    def send(self, kind: int, name: str, make_data: Callable[[], bytes] = bytes) -> Future:
        """A tick's requests leave as it ends, in order, so that a save sees no tick half done."""

        def send_now() -> None:
            try:
                engine._askForSave(kind, self.ticket, name, make_data())
            except BaseException as error:
                self.fail(error)

        if engine._waitForTick():
            state.unsent_saves.append(send_now)
        else:
            send_now()
        return self.future

    def fail(self, cause: BaseException) -> None:
        error = SaveError(f"cannot {self.what}: {str(cause) or type(cause).__name__}")
        error.__cause__ = cause
        engine._warn(str(error))
        self.end(self.future.set_exception, error, None)

    def end(self, settle: Callable[[Any], None], outcome: object, result: object) -> None:
        state.save_requests.pop(self.ticket, None)
        settle(outcome)
        if self.callback is not None:
            _guarded(run_callback, self.callback, f"the request to {self.what}", result)


def _check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a save is named by a str, not by a {type(name).__name__}")
    if not name.isprintable() or not 0 < len(name.encode()) <= MAX_NAME_BYTES:
        raise ValueError(f"a save's name is 1 to {MAX_NAME_BYTES} bytes of printable text")


def _replacing(name: str, what: str, callback: Callback) -> Request:
    """A request that, if it succeeds, puts an end to the earlier saves of that name."""

    def forget_earlier(data: object) -> bool:
        made = state.saves_made.pop(name, {})
        if kept := {digest: each for digest, each in made.items() if each >= ticket}:
            state.saves_made[name] = kept
        return True

    request = Request(what, callback, forget_earlier)
    ticket = request.ticket
    return request


def _ask_host(request: Request, kind: int, name: str, space: int) -> Future:
    from . import hosts

    return hosts.ask(request, kind, name, space)


def saveSpace(name: str, space: int | None = None, callback: Callback = None) -> Future:
    """Its result is True, once the save is durable."""
    from . import spaces

    _check_name(name)
    chosen = DEFAULT_SPACE if space is None else engine._checkSpace(space)
    request = _replacing(name, f"save {name!r}", callback)
    if engine._hostOf(chosen) not in (None, 0):
        return _ask_host(request, PUT, name, chosen)
    return request.send(PUT, name, lambda: spaces.save(chosen, name, request.ticket))


def loadSpace(name: str, space: int | None = None, callback: Callback = None) -> Future:
    """Its result is the id of the space."""
    from . import spaces

    _check_name(name)
    chosen = space if space in (None, NEW_SPACE) else engine._checkSpace(space)

    def load(data: bytes) -> int:
        try:
            return spaces.load(data, chosen and engine._checkSpace(chosen))
        except ValueError as error:
            raise SaveError(error) from None

    request = Request(f"load {name!r}", callback, load)
    if chosen and engine._hostOf(chosen) not in (None, 0):
        return _ask_host(request, GET, name, chosen)
    return request.send(GET, name)


def deleteSave(name: str, callback: Callback = None) -> Future:
    _check_name(name)
    return _replacing(name, f"delete the save {name!r}", callback).send(DELETE, name)


def listSaves(callback: Callback = None) -> Future:
    """Its result is their names, in order."""
    return Request("list the saves", callback, list).send(LIST, "")


def send_waiting() -> None:
    waiting, state.unsent_saves = state.unsent_saves, []
    for send in waiting:
        send()


def answer(ticket: int, refusal: str | None, data: object) -> None:
    request = state.save_requests.get(ticket)
    if request is None:
        return
    try:
        if refusal is not None:
            raise SaveError(refusal)
        result = request.on_reply(data)
    except BaseException as error:
        request.fail(error)
    else:
        request.end(request.future.set_result, result, result)
