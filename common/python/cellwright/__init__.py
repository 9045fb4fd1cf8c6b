"""The script API. Beside these names it has those of the interpreter's role: cell or client."""

from _cellwright_core import (
    DestroyedError,
    RangeError,
    ScriptTimeout,
    SpawnError,
    Vector2,
    Vector3,
    Vector4,
)
from _cellwright_host import role as _role

from . import accounts
from .components import EntityComponent
from .reloads import ReloadError, reload
from .tasks import CancelledError, Future, RemoteError, Task, sleep, startTask, waitFor

__all__ = [
    "CancelledError",
    "DestroyedError",
    "EntityComponent",
    "Future",
    "RangeError",
    "ReloadError",
    "RemoteError",
    "ScriptTimeout",
    "SpawnError",
    "Task",
    "Vector2",
    "Vector3",
    "Vector4",
    "accounts",
    "reload",
    "sleep",
    "startTask",
    "waitFor",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .borders import onReal as onReal  # noqa: F401 - a decorator must have its type

    def __getattr__(name: str) -> Any:
        """The role's names, which a type checker cannot know."""

_role.export_to(globals())
