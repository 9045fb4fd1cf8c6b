"""KBEngine's baseapp."""

from __future__ import annotations

import cellwright
from cellwright import callbacks, components, tasks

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

    def createCellEntityInNewSpace(self, cellappIndex: int | None = None) -> None:
        _Native.createCellEntityInNewSpace(self)

    createInNewSpace = createCellEntityInNewSpace


Base = Entity


class Proxy(Entity, _NativeProxy):
    @property
    def __ACCOUNT_NAME__(self) -> Any:
        return self.loginName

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


MAIN_HOOKS: dict[str, Any] = {}
