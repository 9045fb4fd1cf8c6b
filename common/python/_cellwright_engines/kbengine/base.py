"""KBEngine's baseapp."""

from __future__ import annotations

import cellwright
from _cellwright_host import role, shared
from cellwright import callbacks, components, tasks

from . import entry
from .common import EntityMixin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _cellwright_host.loader import EntityType

__all__ = [
    "Base",
    "Entity",
    "Proxy",
    "Space",
    "baseAppData",
    "component",
    "createBase",
    "createBaseAnywhere",
    "createBaseLocally",
    "createEntityAnywhere",
    "createEntityLocally",
]

component = "baseapp"
baseAppData: dict[Any, Any] = {}

_Native: Any = cellwright.Entity
_NativeProxy: Any = cellwright.Proxy
_UNKNOWN_CLIENT, _BOT = 0, 6
_SPACE_DELAY = 0.1


def createEntityLocally(entityType: str, params: dict[str, Any] | None = None) -> Any:
    return cellwright.createEntity(entityType, params)


def createEntityAnywhere(
    entityType: str,
    params: dict[str, Any] | None = None,
    callback: Callable[[Any], object] | None = None,
) -> None:
    entity = createEntityLocally(entityType, params)
    if callback:
        tasks.adopt(callback(entity))


createBase = createBaseLocally = createEntityLocally
createBaseAnywhere = createEntityAnywhere


class Entity(_Native, EntityMixin):
    @classmethod
    def _cellwright_adapt(cls, entity_type: EntityType) -> None:
        if callbacks.is_handled(cls, "onEntitiesEnabled"):
            callbacks.intercept(cls, "onClientEnabled", cls._kbe_enable)

    def _kbe_enable(self) -> None:
        names = "onClientEnabled", "onEntitiesEnabled"
        callbacks.run_all((callbacks.tell, self, name) for name in names)

    def writeToDB(self, callback: Any = None, shouldAutoLoad: bool | None = None) -> Any:
        return _Native.writeToDB(self, callback, shouldAutoLoad)

    createInNewSpace = _Native.createCellEntityInNewSpace


Base = Entity


class Proxy(Entity, _NativeProxy):
    @property
    def __ACCOUNT_NAME__(self) -> Any:
        return self.loginName

    @property
    def clientAddr(self) -> tuple[int, int]:
        """The four bytes of an IPv4 address as a little-endian number, or else 0; and the port."""
        host, port = shared.address_of(self.loginName) if self.hasClient else ("", 0)
        parts = host.split(".")
        is_v4 = len(parts) == 4 and all(map(str.isdecimal, parts))
        return int.from_bytes(map(int, parts), "little") if is_v4 else 0, port

    def getClientType(self) -> int:
        return _BOT if self.loginData == b"bots" else _UNKNOWN_CLIENT

    def getClientDatas(self) -> tuple[bytes, bytes]:
        """What the client sent to log in, and to register."""
        return self.loginData or b"", b""


class Space(Entity):
    @classmethod
    def _cellwright_adapt(cls, entity_type: EntityType) -> None:
        super()._cellwright_adapt(entity_type)
        callbacks.intercept(cls, "__init__", cls._kbe_start)

    async def _kbe_start(self) -> None:
        components.start(self)
        await cellwright.sleep(_SPACE_DELAY)
        self.createCellEntityInNewSpace()


async def _open_when_ready() -> None:
    """An exception in the script's hook leaves logins held, as a world half set up should."""
    native: Any = role.native
    native._holdLogins(True)
    while entry.hook("onReadyForLogin", True, absent=1) < 1:
        await cellwright.sleep(0)
    native._holdLogins(False)


def _start_world() -> None:
    entry.hook("onInit", False)
    entry.hook("onBaseAppReady", True)
    entry.hook("onStart")
    tasks.startTask(_open_when_ready())


def _stop_world() -> None:
    steps: list[callbacks.Step] = [(entry.hook, "onBaseAppShutDown", state) for state in range(3)]
    callbacks.run_all([*steps, (entry.hook, "onStop"), (entry.hook, "onFini")])


MAIN_HOOKS = {"onStart": _start_world, "onStop": _stop_world, "onReload": entry.announce_reload}
