"""Commands that change accounts. Each answers once its change is durable."""

from collections.abc import Callable

from cellwright import Future, accounts

from .commands import CommandError, command
from .parameters import Secret
from .text import printable


async def _change(done: str, ask: Callable[..., Future], name: str, *details: object) -> str:
    try:
        await ask(name, *details)
    except (accounts.AccountError, ValueError) as error:
        raise CommandError(str(error)) from error
    return f"{done} {printable(name)}"


@command
async def account_create(name: str, password: Secret) -> str:
    """Creates an account. Leave the password out, and you are asked for it."""
    return await _change("created", accounts.create, name, password)


@command
async def account_reset(name: str, password: Secret) -> str:
    """Replaces an account's password. Leave it out, and you are asked for it."""
    return await _change("reset the password of", accounts.reset, name, password)


@command
async def account_ban(name: str, *reason: str, seconds: float | None = None) -> str:
    """Drops an account's client, and refuses it for a time or until account_unban."""
    return await _change("banned", accounts.ban, name, " ".join(reason), seconds)


@command
async def account_unban(name: str) -> str:
    """Ends a ban."""
    return await _change("unbanned", accounts.unban, name)


@command
async def account_delete(name: str) -> str:
    """Drops an account's client, deletes its stored player, and frees its name."""
    return await _change("deleted", accounts.delete, name)
