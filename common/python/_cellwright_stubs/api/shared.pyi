import builtins
from collections.abc import Callable, Coroutine, Generator, Iterator, Mapping, MutableMapping
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar, overload

from . import accounts as accounts

_V = TypeVar("_V", bound=_Vector)
_Function = TypeVar("_Function", bound=Callable[..., object])
_Read = TypeVar("_Read", covariant=True)
_Write = TypeVar("_Write", contravariant=True)
_Point: TypeAlias = Sequence[float]
_Callback: TypeAlias = Callable[..., object] | None

# An override may leave out trailing parameters, which a checker allows only if the type is Any.
def _callback(function: Callable[..., object]) -> Any: ...

# An attribute that takes more kinds of value than it gives.
class _Field(Generic[_Read, _Write]):
    def __get__(self, instance: object, owner: object = None) -> _Read: ...
    def __set__(self, instance: object, value: _Write) -> None: ...

class _Entities(Mapping[int, Entity]):
    def __getitem__(self, id: int) -> Entity: ...
    def __iter__(self) -> Iterator[int]: ...
    def __len__(self) -> int: ...
    def has_key(self, id: int, /) -> bool: ...

# scripting.md
class _Vector(Sequence[float]):
    x: float
    """The first."""
    y: float
    """The second."""
    @property
    def length(self) -> float:
        """Its length."""
    @property
    def lengthSquared(self) -> float:
        """The square of its length."""
    def dot(self, other: _Point, /) -> float:
        """The dot product."""
    def distTo(self, other: _Point, /) -> float:
        """The distance to another point."""
    def distSqrTo(self, other: _Point, /) -> float:
        """The square of that distance."""
    def normalise(self) -> None:
        """Makes its length 1, in place."""
    def scale(self: _V, factor: float, /) -> _V:
        """A new vector, that many times as long."""
    def set(self, *components: float | _Point) -> None:
        """Sets every component."""
    def copy(self: _V) -> _V:
        """A vector that no longer follows the property that this one came from."""
    def tuple(self) -> builtins.tuple[float, ...]:
        """Its components, as a tuple."""
    def list(self) -> builtins.list[float]:
        """Its components, as a list."""
    @overload
    def __init__(self, components: _Point, /) -> None: ...
    @overload
    def __init__(self, *components: float, **named: float) -> None: ...
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> builtins.tuple[float, ...]: ...
    def __setitem__(self, index: int, value: float) -> None: ...
    def __add__(self: _V, other: _Point) -> _V: ...
    def __radd__(self: _V, other: _Point) -> _V: ...
    def __sub__(self: _V, other: _Point) -> _V: ...
    def __rsub__(self: _V, other: _Point) -> _V: ...
    def __mul__(self: _V, other: float | _Point) -> _V: ...
    def __rmul__(self: _V, other: float | _Point) -> _V: ...
    def __truediv__(self: _V, other: float | _Point) -> _V: ...
    def __neg__(self: _V) -> _V: ...
    def __pos__(self: _V) -> _V: ...

class Vector2(_Vector):
    """Two numbers, with `+`, `-`, `*`, `/` and indices. Any sequence does in a vector's place."""

class Vector3(_Vector):
    """Three numbers. Y is up."""
    z: float
    """The third."""
    @property
    def yaw(self) -> float:
        """The way that it points on the XZ plane, in radians from +Z."""
    @property
    def pitch(self) -> float:
        """The pitch of an entity that faces along it."""
    def cross(self, other: _Point, /) -> Vector3:
        """The cross product."""
    def flatDistTo(self, other: _Point, /) -> float:
        """The distance on the XZ plane."""
    def flatDistSqrTo(self, other: _Point, /) -> float:
        """Its square."""

class Vector4(_Vector):
    """Four numbers."""
    z: float
    """The third."""
    w: float
    """The fourth."""

class DestroyedError(RuntimeError):
    """The entity is gone."""
class SpawnError(RuntimeError):
    """There is no room for another entity."""
class RangeError(ValueError, OverflowError):
    """A value is beyond its type's range, or beyond a limit."""
class ScriptTimeout(BaseException):
    """A callback has run past `script.time_limit`. `except Exception` does not catch it."""

# async.md
class CancelledError(RuntimeError):
    """The task that was awaited has been cancelled."""
class RemoteError(RuntimeError):
    """The method that was awaited raised, or returned the wrong type."""

class Future:
    """An answer that comes later. An `async def` may await it."""
    def __await__(self) -> Generator[Any, None, Any]: ...
    def done(self) -> bool:
        """Whether the answer has come."""
    def result(self) -> Any:
        """The answer. Raises the exception instead, if it failed."""
    def exception(self) -> BaseException | None:
        """Why it failed, or `None`."""
    def add_done_callback(self, callback: Callable[[Future], object]) -> None:
        """Calls `callback(future)` when it is done, which may be now."""
    def set_result(self, result: Any = None) -> None:
        """For whoever made it: gives the answer."""
    def set_exception(self, exception: BaseException) -> None:
        """For whoever made it: makes it fail."""

class Task(Future):
    """An `async def` call that runs alongside."""
    def cancel(self) -> None:
        """Ends it at its `await`. Its `finally` blocks run."""

async def sleep(seconds: float = 0) -> None:
    """Goes on at the first later tick that is at least this far off."""
async def waitFor(future: Future, timeout: float) -> Any:
    """The future's result, or `TimeoutError`. The work behind it goes on."""
def startTask(coroutine: Coroutine[Any, Any, Any], owner: Entity | None = None) -> Task:
    """Runs it now, up to its first wait. It ends when `owner` is destroyed."""

# reload.md
class ReloadError(RuntimeError):
    """The new scripts were refused, and the old ones still run."""
def reload() -> Future:
    """On a server: reloads every role's scripts as this tick ends."""

# components.md
class EntityComponent:
    """The base of a component's class. It also gets most of its owner's callbacks."""
    @property
    def owner(self) -> Entity:
        """The entity that holds it."""
    @property
    def ownerID(self) -> int:
        """That entity's id."""
    @property
    def name(self) -> str:
        """Its slot's name."""
    @property
    def className(self) -> str:
        """Its class's name."""
    @property
    def isDestroyed(self) -> bool:
        """Whether its owner is gone."""
    cell: Any
    """Calls its methods on the cell."""
    base: Any
    """Calls its methods on the base."""
    client: Any
    """Calls its methods on its owner's client."""
    ownClient: Any
    """The same as `client`."""
    allClients: Any
    """Calls its methods on every client that sees its owner."""
    otherClients: Any
    """The same, without its owner's client."""
    def clientEntity(self, entityID: int) -> Any:
        """Calls the same slot of another entity, on its owner's client alone."""
    def addTimer(self, start: float, repeat: float = 0, userData: object = 0) -> int:
        """On a server: a timer that rings for this component alone."""
    def delTimer(self, timerID: int) -> bool:
        """Ends that timer, and returns whether there was one."""
    @_callback
    def onTimer(self, id: int, userData: Any) -> None:
        """One of its own timers rings."""
    @_callback
    def onAttached(self, owner: Entity) -> None:
        """Every component's `__init__` has run, and then the owner's."""
    @_callback
    def onDetached(self, owner: Entity) -> None:
        """Its owner is about to end."""
