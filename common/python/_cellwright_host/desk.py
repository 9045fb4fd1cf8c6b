"""What server/accounts/desk.c calls: the state behind `cellwright.accounts`."""

from __future__ import annotations

import sys

from cellwright.tasks import Future

from . import per_cell, role

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Sender = Callable[[str, int, str, str, str, int], None]


class AccountError(RuntimeError):
    """An account could not be changed. The message says why."""


class Login:
    """How a client proved its name."""

    __slots__ = ("name", "method", "address", "_claims")

    def __init__(self, name: str, method: str, address: str, claims: str) -> None:
        self.name, self.method, self.address, self._claims = name, method, address, claims

    def __repr__(self) -> str:
        return f"<Login of {self.name!r} by {self.method}>"

    @property
    def claims(self) -> dict[str, Any]:
        """What its token said, if it had one."""
        import json

        return dict(json.loads(self._claims or "{}"))


_send: Sender | None = None
_last_id = 0
_unanswered: dict[int, Future] = {}
_name_of_session: dict[int, str] = {}
# A name has two sessions while one takes over from the other. The last is the newest.
logins: dict[str, dict[int, Login]] = {}
per_cell.keep(
    sys.modules[__name__], _send=lambda: None, _unanswered=dict, _name_of_session=dict, logins=dict
)


def connect(send: Sender | None) -> None:
    global _send
    _send = send
    _unanswered.clear()
    _name_of_session.clear()
    logins.clear()


def ask(command: str, name: str, password: str = "", reason: str = "", seconds: int = 0) -> Future:
    global _last_id
    if _send is None:
        raise RuntimeError("accounts can be changed only on a server whose world is running")
    _last_id = (_last_id + 1) % 2**32
    _send(command, _last_id, name, password, reason, seconds)
    future = _unanswered[_last_id] = Future()
    return future


def take(kind: str, id: int, name: str, text: str, method: str, address: str) -> None:
    if kind == "entered":
        _name_of_session[id] = name
        logins.setdefault(name, {})[id] = Login(name, method, address, text)
    elif kind == "left":
        name = _name_of_session.pop(id)
        del logins[name][id]
        if not logins[name]:
            del logins[name]
    elif kind == "delete":
        engine: Any = role.native
        if role.name == "base":
            engine._endPlayer(name)
    elif kind == "done":
        _unanswered.pop(id).set_result()
    else:
        _unanswered.pop(id).set_exception(AccountError(text))
