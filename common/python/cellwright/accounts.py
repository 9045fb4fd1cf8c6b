"""Creating, changing and banning accounts, on the cell or the base. See docs/accounts.md.

Each change gives a Future, and calls `callback(ok, reason)`, once it is durable or has failed.
"""

from __future__ import annotations

from _cellwright_core import RangeError
from _cellwright_host import desk
from _cellwright_host.desk import AccountError, Login

from .tasks import Future, run_callback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Callback = Callable[..., object] | None

__all__ = ["AccountError", "Login", "ban", "create", "delete", "loginOf", "reset", "unban"]

# The first two repeat common/wire/protocol.h.
MAX_NAME_SIZE = 64
MAX_PASSWORD_SIZE = 1024
MAX_REASON_SIZE = 400
MAX_BAN_SECONDS = 2**32 - 1


def _check_text(what: str, text: object, least: int, most: int) -> None:
    if not isinstance(text, str):
        raise TypeError(f"a {what} must be a str, not {type(text).__name__}")
    if not least <= len(text.encode(errors="replace")) <= most:
        raise RangeError(f"a {what} must be {least} to {most} bytes")
    if any(each < " " or "\x7f" <= each <= "\x9f" or "\ud800" <= each <= "\udfff" for each in text):
        raise ValueError(f"a {what} must be printable text")


def _ask(
    command: str,
    name: str,
    callback: Callback,
    password: str | None = None,
    reason: str = "",
    seconds: int = 0,
) -> Future:
    _check_text("name", name, 1, MAX_NAME_SIZE)
    _check_text("reason", reason, 0, MAX_REASON_SIZE)
    if password is not None:
        _check_text("password", password, 1, MAX_PASSWORD_SIZE)
    if callback is not None and not callable(callback):
        raise TypeError(f"a callback must be callable, not {type(callback).__name__}")
    future = desk.ask(command, name, password or "", reason, seconds)

    def call_back(done: Future) -> None:
        error = done.exception()
        run_callback(callback, f"accounts.{command}", error is None, str(error or ""))

    if callback is not None:
        future.add_done_callback(call_back)
    return future


def create(name: str, password: str | None, callback: Callback = None) -> Future:
    """With no password, only a token opens it. A guest who has the name is dropped."""
    return _ask("create", name, callback, password)


def reset(name: str, password: str | None, callback: Callback = None) -> Future:
    """Replaces the password, or with None removes it. A client that is logged in stays."""
    return _ask("reset", name, callback, password)


def ban(
    name: str, reason: str = "", seconds: float | None = None, callback: Callback = None
) -> Future:
    """Drops its client, and refuses it for `seconds` of real time, or until `unban`."""
    if seconds is not None and not 0 < seconds <= MAX_BAN_SECONDS:
        raise RangeError(f"a ban must last over 0 and up to {MAX_BAN_SECONDS} s, not {seconds}")
    return _ask("ban", name, callback, None, reason, -int(-(seconds or 0) // 1))


def unban(name: str, callback: Callback = None) -> Future:
    return _ask("unban", name, callback)


def delete(name: str, callback: Callback = None) -> Future:
    """Drops its client, deletes its stored player, and frees the name."""
    return _ask("delete", name, callback)


def loginOf(name: str) -> Login | None:
    """How that player came in: known from `onLogin` until `onLogout`."""
    sessions = desk.logins.get(name)
    return next(reversed(sessions.values())) if sessions else None
