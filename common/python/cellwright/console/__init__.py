"""Adding commands to `cellwright console`. See docs/console.md."""

from .commands import CommandError, Result, command
from .parameters import Class, Entity, Player, Secret
from .text import table

__all__ = ["Class", "CommandError", "Entity", "Player", "Result", "Secret", "command", "table"]
