"""Asking for a reload, and hearing of one, in either server role. See docs/reload.md."""

from __future__ import annotations

from _cellwright_core import _guarded, _report, _wantReload
from _cellwright_host import role, shared

from . import callbacks
from .tasks import Future, adopt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_waiting: list[Future] = []


class ReloadError(RuntimeError):
    """The new scripts were refused, and the old ones run on. Each line names a file and a cause."""


def reload() -> Future:
    """Reloads the scripts of every server role, as this tick ends."""
    if role.name == "client":
        raise RuntimeError("only a server's scripts can be reloaded")
    _wantReload()
    _waiting.append(Future())
    return _waiting[-1]


def _tell(target: Any, where: str, call: Any, *arguments: object) -> None:
    try:
        adopt(_guarded(call, *arguments), target)
    except BaseException as error:
        _report(error, f"{where}: onReload")


def announce(main: Any, refusal: str | None) -> None:
    """Runs the hooks if the reload took place, and answers those who asked for it."""
    waiting, _waiting[:] = _waiting[:], []
    if refusal is None:
        shared.main = main
        if hook := getattr(main, "onReload", None):
            _tell(None, "main", hook)
        native: Any = role.native
        entities = list(native.entities.values())
        kinds = {k for k in set(map(type, entities)) if callbacks.is_handled(k, "onReload")}
        for entity in entities:
            if type(entity) in kinds and not entity.isDestroyed:
                where = f"{entity.className} {entity.id}"
                _tell(entity, where, callbacks.deliver, entity, "onReload")
    for future in waiting:
        future.set_result(True) if refusal is None else future.set_exception(ReloadError(refusal))
