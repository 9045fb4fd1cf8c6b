"""Commands that save and load spaces, and reload the scripts."""

from collections.abc import Callable
from typing import Any

import cellwright
from cellwright import Future

from .commands import CommandError, Result, command
from .text import printable, table

DEFAULT_SPACE = 1


async def _ask(ask: Callable[..., Future], *arguments: object) -> Any:
    try:
        return await ask(*arguments)
    except (cellwright.SaveError, cellwright.ReloadError, ValueError) as error:
        raise CommandError(str(error)) from error


@command
async def save(name: str = "quick", space: int = DEFAULT_SPACE) -> str:
    """Saves a space under a name, replacing any save with that name."""
    await _ask(cellwright.saveSpace, name, space)
    return f"saved space {space} as {printable(name)}"


@command
async def load(name: str = "quick", space: int | None = None) -> Result:
    """Replaces a space's entities with a save's. Players and stored entities stay."""
    space = await _ask(cellwright.loadSpace, name, space)
    return Result(f"loaded {printable(name)} into space {space}", {"space": space})


@command
async def saves() -> Result:
    """Lists the saves."""
    names = await _ask(cellwright.listSaves)
    return Result(table([name] for name in names) or "there are none", names)


@command
async def reload() -> str:
    """Reloads the server's scripts. If any has an error, the old ones stay."""
    await _ask(cellwright.reload)
    return "reloaded"
