"""What every side of KBEngine has."""

from __future__ import annotations

import os
import random

from _cellwright_host import importer
from cellwright import callbacks

from .output import (
    LOG_TYPE_DBG,
    LOG_TYPE_ERR,
    LOG_TYPE_INFO,
    LOG_TYPE_NORMAL,
    LOG_TYPE_WAR,
    scriptLogType,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

__all__ = [
    "LOG_TYPE_DBG",
    "LOG_TYPE_ERR",
    "LOG_TYPE_INFO",
    "LOG_TYPE_NORMAL",
    "LOG_TYPE_WAR",
    "addWatcher",
    "delWatcher",
    "genUUID64",
    "getResFullPath",
    "getWatcher",
    "hasRes",
    "matchPath",
    "publish",
    "scriptLogType",
]

_watchers: dict[str, Callable[[], object]] = {}
_publish_state: int | None = None


def publish() -> int:
    """0 means a development build, in which KBEngine's scripts print their debug messages."""
    global _publish_state
    if _publish_state is None:
        from . import config

        state = config.read(config.path_in(importer.scripts_folder())).get("publish/state", "")
        _publish_state = int(state) if state.isdecimal() else 0
    return _publish_state


def genUUID64() -> int:
    """From `random`, so that one seed gives one run. It fits a signed property too."""
    return random.randrange(1 << 62, 1 << 63)


def getResFullPath(res: str) -> str:
    """Empty if the project has no such file or folder."""
    scripts = importer.scripts_folder()
    project = os.path.dirname(scripts)
    for root in project, os.path.join(project, "res"), scripts:
        if os.path.exists(path := os.path.join(root, res.replace("\\", "/").lstrip("/"))):
            return path
    return ""


def hasRes(res: str) -> bool:
    return bool(getResFullPath(res))


def matchPath(res: str) -> str:
    return getResFullPath(res) or res


def addWatcher(path: str, dataType: str, getFunction: Callable[[], object]) -> None:
    if not callable(getFunction):
        raise TypeError(f"the watcher {path!r} needs a function")
    _watchers[path] = getFunction


def delWatcher(path: str) -> None:
    del _watchers[path]


def getWatcher(path: str) -> object:
    return _watchers[path.removeprefix("root/").removeprefix("scripts/")]()


class EntityMixin:
    """Events and components, on every side's Entity."""

    __slots__ = ()

    def _kbe_listeners(self, event: str) -> list[Callable[..., object]]:
        listeners: list[Any] = vars(self).setdefault("_kbe_events", {}).setdefault(event, [])
        return listeners

    def registerEvent(self, event: str, listener: Callable[..., object]) -> bool:
        if not callable(listener):
            raise TypeError(f"the event {event!r} needs a function")
        is_new = listener not in self._kbe_listeners(event)
        if is_new:
            self._kbe_listeners(event).append(listener)
        return is_new

    def deregisterEvent(self, event: str, listener: Callable[..., object]) -> bool:
        is_there = listener in self._kbe_listeners(event)
        if is_there:
            self._kbe_listeners(event).remove(listener)
        return is_there

    def fireEvent(self, event: str, *arguments: object) -> None:
        callbacks.run_all([(listener, *arguments) for listener in self._kbe_listeners(event)])

    def getComponent(self, typeName: str, all: bool = False) -> Any:
        found = tuple(each for each in callbacks.components_of(self) if each.className == typeName)
        return found if all else found[0] if found else None
