import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from . import Entity, Vector3, _Point
from .console import Result

# testing.md
class Sim:
    """For `with`: a fresh world on a virtual clock. `link` sets every client's `Link`."""
    def __init__(
        self, seed: int | None = None, settings: dict[str, Any] | None = None, *,
        cells: int | None = None, bases: int = 1, gateways: int = 1, near_wrap: bool = False,
        **link: float,
    ) -> None: ...
    def __enter__(self) -> Sim: ...
    def __exit__(self, *exception: object) -> None: ...
    def spawn(self, *args: Any, **properties: Any) -> Entity:
        """As `cellwright.spawn`."""
    def join(
        self, name: str, position: _Point | None = None, *, data: bytes = b"", scripts: bool = True,
        password: str | None = None, token: str | None = None, register: bool = False,
    ) -> Client:
        """Logs a client in, and returns it once its player has entered."""
    def step(self, ticks: int = 1) -> None:
        """Runs that many ticks."""
    def run(self, seconds: float) -> None:
        """Runs for that long."""
    def settle(self) -> None:
        """Runs until every client has applied all that happened before the call."""
    def close(self, checks: bool = True) -> None:
        """Ends the world, as the block's end does. Fails if a script raised."""
    seed: int
    """What repeats this run."""
    is_running: bool
    """Whether it has not ended."""
    clients: list[Client]
    """Those that have joined."""
    errors: list[BaseException]
    """What scripts raised. Any that are left fail the test."""
    @property
    def stats(self) -> dict[str, int]:
        """The server's counters."""
    cells: int
    """How many cells it started with."""
    @property
    def cluster(self) -> _Cluster:
        """Its processes, if it has several cells."""
    # base.md
    @property
    def base(self) -> _Base:
        """The base's interpreter."""
    # persistence.md
    def restart(self, crash: bool = False) -> None:
        """Starts the server anew on the same store. A crash runs no hook."""
    store: _Store
    """Its store."""
    # accounts.md
    def token(self, name: str, seconds: float = 60, **claims: Any) -> str:
        """Signs a token for one login."""
    # console.md
    def console(self, line: str) -> Result:
        """Runs a console command to its end."""
    # operations.md
    def overload(self, level: int) -> None:
        """From now on the cells behave as at this level of overload, from 0 to 3."""
    # reload.md
    def reload(self) -> None:
        """Reloads the server's scripts now, or raises `ReloadError`."""
    # web-client.md
    def record(self, path: str | os.PathLike[str]) -> None:
        """Has the next client to join write all that it is given to this file."""

# testing.md
class Client:
    """What `join` gives: a real client, seen through copies."""
    name: str
    """Its login name."""
    @property
    def id(self) -> int:
        """Its player's id, or 0."""
    @property
    def player(self) -> Entity | Any:
        """Its entity on the cell; or the last that it had there; or `None`."""
    @property
    def active(self) -> dict[int, dict[str, Any]]:
        """By id, the `type`, `position` and properties of each entity in its world."""
    @property
    def cached(self) -> dict[int, dict[str, Any]]:
        """The same for those that have left its view."""
    @property
    def pending(self) -> dict[int, dict[str, Any]]:
        """The same for those that are loading."""
    @property
    def events(self) -> list[dict[str, Any]]:
        """What its scripts were told, in order. A test may clear it."""
    def call(self, id: int, method: str, *args: Any) -> None:
        """Sends a call. Only the server decides whether it is allowed."""
    def move(self, position: _Point) -> None:
        """Moves its player, as a game would. The server may refuse."""
    def drive(
        self, wishVelocity: _Point, yaw: float = 0, pitch: float = 0, jump: bool = False
    ) -> None:
        """Moves its player by inputs."""
    def shown_position(self, id: int) -> Vector3 | Any:
        """Where it draws an entity now, or `None`."""
    def eval(self, expression: str) -> Any:
        """Evaluates in its interpreter, and copies the result."""
    link: Link
    """Its network."""
    @property
    def bytes_received(self) -> int:
        """Datagram bytes so far."""
    @property
    def stats(self) -> dict[str, int]:
        """Its counters."""
    def disconnect(self) -> None:
        """Logs out."""
    @property
    def reason(self) -> str | None:
        """Why it was disconnected."""
    def pause_loading(self, is_paused: bool = True) -> None:
        """Keeps its resources from loading."""
    def corrupt(self, id: int, name: str) -> None:
        """Changes a value behind the server's back, to see it repaired."""
    is_tampered: bool
    """If true, as after `corrupt`, a repair does not fail the test."""

class Link:
    """The network between one client and the server. It may be changed at any time."""
    latency: float
    """The least seconds each way."""
    jitter: float
    """The most that is added to that."""
    loss: float
    """The chance that a datagram is lost."""
    duplicate: float
    """The chance that it comes twice."""
    reorder: float
    """The chance that it is up to 2.5 ticks late."""
    bandwidth: float
    """Bytes a second to the client. 0 is no limit."""
    def hold(self) -> None:
        """Keeps datagrams to the client back."""
    @property
    def held(self) -> list[bytes]:
        """Those datagrams, oldest first."""
    def release(self, reverse: bool = False, order: Iterable[int] | None = None) -> None:
        """Delivers them. `order` lists indices, which may repeat or be left out."""
    def inject(self, datagram: bytes) -> None:
        """Gives the client any bytes."""
    def change_address(self) -> None:
        """Moves the client to another port."""
    def tap(self) -> None:
        """Starts to record what the server sends."""
    @property
    def tapped(self) -> bytes:
        """All of that, as it was before it was sealed."""

class LoginError(RuntimeError):
    """A client was refused, for this reason."""
class WorldError(ValueError):
    """The world could not start."""
def raises(
    kind: type[BaseException] | tuple[type[BaseException], ...], text: str = ""
) -> AbstractContextManager[None]:
    """For `with`: fails unless the block raises that, with `text` in its message."""

# base.md
class _Base:
    """What `sim.base` is."""
    def eval(self, expression: str) -> Any:
        """Evaluates in the base's interpreter, and copies the result."""

# store.md
class _Store:
    """What `sim.store` is."""
    delay: float
    """The seconds for which each tick's changes wait before they commit."""
    failure: str | None
    """While it is set, every commit fails with this cause."""
    @property
    def stats(self) -> dict[str, int]:
        """Its counters."""

# testing.md
class _Cluster:
    """What `sim.cluster` is."""
    @property
    def cells(self) -> list[_Member]:
        """The cells that are running."""
    @property
    def bases(self) -> list[_Member]:
        """The bases."""
    @property
    def gateways(self) -> list[_Member]:
        """The gateways."""
    def add(self, role: str = "cell") -> _Member:
        """Starts another process, which joins within a few ticks."""
    def owner_of(self, entity: Entity | int) -> _Member | Any:
        """The cell on which an entity is real, or `None` while it is between two."""
    def set_links(self, **link: float) -> None:
        """Sets the latency, jitter, loss, reorder and duplicate between members."""
    def check(self) -> None:
        """Runs until nothing is on its way, and fails unless each entity has one owner."""

class _Member:
    """One process of that cluster."""
    id: int
    """Its number."""
    role: str
    """`"gateway"`, `"base"` or `"cell"`."""
    @property
    def is_running(self) -> bool:
        """Whether it has not ended."""
    @property
    def region(self) -> tuple[float, float, float, float] | None:
        """Its part of the default space: least x and z, then greatest x and z."""
    @property
    def stats(self) -> dict[str, int]:
        """Its counters."""
    def eval(self, expression: str) -> Any:
        """As `sim.base.eval`, on this member, which must be a running base."""
    def kill(self) -> None:
        """Ends it at once, as SIGKILL does."""
    def pause(self, seconds: float) -> None:
        """Stops it for that long, as SIGSTOP does."""
    def cut(self, seconds: float) -> None:
        """Parts it from the other members and the store for that long."""
    def drain(self) -> None:
        """Has it give away all that it has, and then leave."""
