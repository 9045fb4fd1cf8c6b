from typing import Any

from . import Future, _Callback

# accounts.md
class AccountError(Exception):
    """A change was refused."""

class Login:
    """How a client proved its name."""
    name: str
    """That name."""
    method: str
    """`"guest"`, `"password"` or `"token"`."""
    address: str
    """Where it came from."""
    @property
    def claims(self) -> dict[str, Any]:
        """What its token said, if it had one."""

def create(name: str, password: str | None, callback: _Callback = None) -> Future:
    """Makes an account. With `None`, only a token opens it. `callback(ok, reason)`."""
def reset(name: str, password: str | None, callback: _Callback = None) -> Future:
    """Replaces its password, or removes it with `None`."""
def ban(
    name: str, reason: str = "", seconds: float | None = None, callback: _Callback = None
) -> Future:
    """Drops its client, and refuses it for that much real time, or until `unban`."""
def unban(name: str, callback: _Callback = None) -> Future:
    """Ends a ban."""
def delete(name: str, callback: _Callback = None) -> Future:
    """Drops its client, deletes its stored player, and frees the name."""
def loginOf(name: str) -> Login | Any:
    """How that player came in, from `onLogin` until `onLogout`; otherwise `None`."""
