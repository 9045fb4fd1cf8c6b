from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, final, overload

from _cellwright_core import Vector3

__all__ = [
    "Entity",
    "Model",
    "allEntities",
    "cachedEntities",
    "callback",
    "cancelCallback",
    "createEntity",
    "destroyEntity",
    "disconnect",
    "entities",
    "entity",
    "level",
    "loginName",
    "player",
    "serverTime",
    "spaceData",
    "spawn",
    "time",
]

@final
class Model:
    def __new__(cls, name: str) -> Model: ...
    @property
    def name(self) -> str: ...
    @property
    def isLoaded(self) -> bool: ...
    @property
    def error(self) -> str | None: ...
    @property
    def data(self) -> bytes | None: ...
    @property
    def handle(self) -> int: ...

@final
class Remote:
    def __getattr__(self, name: str) -> Callable[..., None]: ...

class Entity:
    position: Any  # reads as a Vector3, and takes any three numbers
    direction: Any
    roll: float
    pitch: float
    yaw: float
    velocity: Any
    acceleration: Any
    angularVelocity: Any
    lifetime: float | None
    model: Any
    isInterpolated: bool
    @property
    def id(self) -> int: ...
    @property
    def className(self) -> str: ...
    @property
    def vehicle(self) -> Entity | None: ...
    @property
    def spaceID(self) -> int: ...
    @property
    def inWorld(self) -> bool: ...
    @property
    def isDestroyed(self) -> bool: ...
    @property
    def isClientOnly(self) -> bool: ...
    @property
    def isPlayer(self) -> bool: ...
    @property
    def isPredicted(self) -> bool: ...
    @property
    def onGround(self) -> bool: ...
    @property
    def cell(self) -> Remote | Any: ...
    @property
    def base(self) -> Remote | Any: ...
    def drive(
        self, wishVelocity: Sequence[float] | Vector3, yaw: float, pitch: float = 0, jump: bool = False
    ) -> None: ...
    def destroy(self) -> None: ...

@final
class Entities(Mapping[int, Entity]):
    def __getitem__(self, id: int) -> Entity: ...
    def __iter__(self) -> Iterator[int]: ...
    def __len__(self) -> int: ...
    def has_key(self, id: int) -> bool: ...

entities: Entities
cachedEntities: Entities
allEntities: Entities

def player() -> Entity | None: ...
def entity(id: int, lookInCache: bool = False) -> Entity | None: ...
def time() -> float: ...
def serverTime() -> float: ...
def level() -> str | None: ...
def spaceData() -> dict[str, str]: ...
def loginName() -> str: ...
def disconnect() -> None: ...
def callback(seconds: float, function: Callable[[], object], /) -> int: ...
def cancelCallback(id: int, /) -> None: ...
@overload
def createEntity(
    type: str,
    spaceID: int,
    /,
    vehicleID: int,
    position: Sequence[float],
    direction: Sequence[float],
    properties: Mapping[str, object] | None = None,
) -> int: ...
@overload
def createEntity(
    type: str,
    /,
    position: Sequence[float] = ...,
    direction: Sequence[float] = ...,
    **properties: object,
) -> int: ...
def spawn(
    type: str,
    /,
    position: Sequence[float] = ...,
    direction: Sequence[float] = ...,
    **properties: object,
) -> Entity | None: ...
def destroyEntity(entity: Entity | int, /) -> None: ...
