import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import Entity

# python-client.md
class Client:
    """For a game with its own Python: a world's client scripts, and one connection."""
    def __init__(
        self, world: str | os.PathLike[str], name: str = "", *, key: str | None = None,
        data: bytes = b"", timeout: float = 10.0,
    ) -> None: ...
    def __enter__(self) -> Client: ...
    def __exit__(self, *exception: object) -> None: ...
    def connect(
        self, address: str, *, password: str | None = None, register: bool = False,
        token: str | None = None,
    ) -> None:
        """Begins to log in. `poll` tells how that went."""
    def poll(self) -> list[Event]:
        """Receives, runs the scripts, and sends. Call it every frame: it never waits."""
    def disconnect(self) -> None:
        """Logs out at the next `poll`. It may connect again."""
    def close(self) -> None:
        """Logs out, waits up to a second for the answer, and forgets the world."""
    @property
    def state(self) -> str:
        """`"connecting"`, `"connected"`, `"closing"` or `"disconnected"`."""
    @property
    def player(self) -> Entity | Any:
        """Its own entity, or `None` until that has arrived."""
    @property
    def entities(self) -> Mapping[int, Entity]:
        """Those in the world, by id."""
    @property
    def cachedEntities(self) -> Mapping[int, Entity]:
        """Those that have left the view, and are kept."""
    @property
    def stats(self) -> Stats:
        """Its counters."""

class Event(NamedTuple):
    """Something that the scripts have just been told."""
    kind: str
    """`"connected"`, `"disconnected"`, `"enter"`, `"leave"`, `"set"`, `"call"` or `"level"`."""
    entity: Entity | Any
    """Whom it is about, or `None`."""
    name: str | None
    """Of the property or method."""
    value: Any
    """A call's arguments, a level's name, or why the connection ended."""

class Stats(NamedTuple):
    """What `Client.stats` gives."""
    bytesReceived: int
    """Datagram bytes from the server."""
    bytesSent: int
    """Those to the server."""
    enters: int
    """How often an entity has come into view."""
    cacheHits: int
    """How many of those came from the cache."""
    roundTrip: float
    """In seconds."""
    viewRadius: float
    """In metres."""
