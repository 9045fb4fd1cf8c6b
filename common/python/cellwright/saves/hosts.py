"""In a cluster, an instance is saved or replaced by the cell that has it, whichever one asks."""

from __future__ import annotations

from typing import Any

from _cellwright_host import scheduler, shared

from ..gameplay.names import DEFAULT_SPACE
from ..gameplay.state import engine, state
from ..tasks import Future
from . import DIVIDED, SaveError, requests
from .requests import Request

PATIENCE_SECONDS = 60  # the host may fail


def ask(request: Request, kind: int, name: str, space: int) -> Future:
    if space == DEFAULT_SPACE:
        del state.save_requests[request.ticket]
        raise SaveError(f"cannot {request.what}: {DIVIDED}")

    def try_now() -> None:
        if request.ticket not in state.save_requests:
            return
        try:
            host = engine._hostOf(engine._checkSpace(space))
        except ValueError as error:
            return request.fail(error)
        if host < 0:
            scheduler.after(0, try_now)  # some of it is still on its way here
        elif host:
            request.on_reply = lambda result: result
            shared.send_to_peer(host, "saves", (request.ticket, kind, name, space))
        else:
            request.on_reply = lambda result: result
            _do(kind, name, space, lambda *outcome: requests.answer(request.ticket, *outcome))

    scheduler.after(PATIENCE_SECONDS, lambda: requests.answer(
        request.ticket, f"the cell that has space {space} did not answer", None))
    try_now()
    return request.future


def _do(kind: int, name: str, space: int, answer: Any) -> None:
    """`answer` gets a refusal or None, and the result."""

    def on_done(done: Future) -> None:
        error = done.exception()
        answer(error and str(error.__cause__ or error), None if error else done.result())

    try:
        start = requests.saveSpace if kind == requests.PUT else requests.loadSpace
        start(name, space).add_done_callback(on_done)
    except (SaveError, ValueError) as error:
        answer(str(error), None)


def take_note(note: tuple[Any, ...]) -> None:
    """A request has four parts, and its answer three."""
    asker, (ticket, *rest) = shared.sender, note
    if len(rest) == 2:
        requests.answer(ticket, *rest)
    else:
        kind, name, space = rest
        _do(kind, name, space,
            lambda *outcome: shared.send_to_peer(asker, "saves", (ticket, *outcome)))
