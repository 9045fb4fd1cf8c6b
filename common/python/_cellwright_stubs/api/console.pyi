from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import cellwright

_Function = TypeVar("_Function", bound=Callable[..., object])

# console.md
def command(function: _Function) -> _Function:
    """Makes a module's function a command. Its docstring is its help."""
def table(rows: Iterable[Sequence[object]]) -> str:
    """Lines up rows of equal length in columns."""
Entity: TypeAlias = cellwright.Entity
"""Annotates a parameter that takes an entity's id, or a player's name."""
Player: TypeAlias = cellwright.Entity
"""Annotates one that takes a player's name, and gets the player."""
Class: TypeAlias = str
"""Annotates one that takes a type's name."""
Secret: TypeAlias = str
"""Annotates one that is asked for unseen, and is not logged."""

class CommandError(Exception):
    """Makes the command fail with this message."""

class Result:
    """What a command may return."""
    def __init__(self, text: str, data: Any = None) -> None: ...
    text: str
    """For people."""
    data: Any
    """For `--json` and other programs."""
