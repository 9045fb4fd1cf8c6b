"""KBEngine's names for the script API. Any name that is not here is looked up in `cellwright`."""

from __future__ import annotations

import cellwright
from _cellwright_host import role

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOG_TYPE_NORMAL, LOG_TYPE_INFO, LOG_TYPE_ERR, LOG_TYPE_DBG, LOG_TYPE_WAR = range(5)

component = "cellapp" if role.name == "cell" else "client"

# Shared by the scripts of this role only.
globalData: dict[Any, Any] = {}


def publish() -> int:
    """0 means a development build, in which KBEngine's scripts print their debug messages."""
    return 0


def scriptLogType(log_type: int) -> None:
    """Has no effect: whatever a script prints goes to standard error as it is."""


def __getattr__(name: str) -> Any:
    if name.startswith("__") or not hasattr(cellwright, name):
        raise AttributeError(f"module 'KBEngine' has no attribute {name!r}")
    return getattr(cellwright, name)
