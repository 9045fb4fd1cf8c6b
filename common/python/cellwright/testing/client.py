"""A simulated client, seen through plain copied values."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from _cellwright_host import crossing
from _cellwright_sim import World

from .link import Link

Entities = dict[int, dict[str, Any]]

_PENDING, _ACTIVE, _CACHED = range(3)


class Client:
    def __init__(self, world: World, index: int, name: str, link: dict[str, float]) -> None:
        self.name = name
        self.link = Link(world, index, link)
        self._player: Any = None
        self.is_tampered = False
        self._world = world
        self._index = index
        self._events: list[dict[str, Any]] = []
        self._final: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"<Client {self.name}>"

    def _read(self, name: str, read: Callable[[], Any]) -> Any:
        return self._final[name] if name in self._final else read()

    def _freeze(self) -> None:
        """Keeps what it holds readable after the Sim has ended."""
        names = ("pending", "active", "cached", "events", "stats", "reason", "id", "player")
        self._final = {name: getattr(self, name) for name in names}

    def _list(self, name: str, number: int) -> Entities:
        entities: Entities = self._read(
            name, lambda: crossing.with_points(self._world.entities(self._index, number))
        )
        return entities

    @property
    def id(self) -> int:
        """The id of the entity that it knows as its player, or 0."""
        id: int = self._read("id", lambda: self._world.player_id(self._index))
        return id

    @property
    def player(self) -> Any:
        """Its entity on the cell; or the last that it had there; or None."""
        current = self._read("player", lambda: self._world.player(self._index))
        self._player = self._player if current is None else current
        return self._player

    @property
    def pending(self) -> Entities:
        return self._list("pending", _PENDING)

    @property
    def active(self) -> Entities:
        return self._list("active", _ACTIVE)

    @property
    def cached(self) -> Entities:
        return self._list("cached", _CACHED)

    @property
    def events(self) -> list[dict[str, Any]]:
        """The same list each time, so a test may clear it."""
        if not self._final:
            self._events += map(json.loads, self._world.take_events(self._index).splitlines())
        return self._events

    @property
    def stats(self) -> dict[str, int]:
        stats: dict[str, int] = self._read("stats", lambda: self._world.client_stats(self._index))
        return stats

    @property
    def bytes_received(self) -> int:
        return self.stats["bytes_received"]

    @property
    def reason(self) -> str | None:
        """Why it was disconnected, or None while it is not."""
        reason: str | None = self._read("reason", lambda: self._world.reason(self._index))
        return reason

    def call(self, id: int, method: str, *args: Any) -> None:
        self._world.call(self._index, id, method, args)

    def move(self, position: Sequence[float]) -> None:
        """Moves its player, as a game would. The server may refuse."""
        self._world.move(self._index, *position)

    def drive(
        self, wishVelocity: Sequence[float], yaw: float = 0, pitch: float = 0, jump: bool = False
    ) -> None:
        """Moves its player by inputs. The wish holds until the next call; a jump is tried once."""
        x, y, z = wishVelocity
        self._world.drive(self._index, x, y, z, yaw, pitch, jump)

    def shown_position(self, id: int) -> Any:
        """Where it draws an entity now, or None if it does not hold it."""
        return self._world.shown_position(self._index, id)

    def eval(self, expression: str) -> Any:
        return crossing.outcome_of(self._world.evaluate(self._index, expression))

    def corrupt(self, id: int, name: str) -> None:
        """Changes a value that it holds behind the server's back, to see it repaired."""
        self.is_tampered = True
        self._world.corrupt(self._index, id, name)

    def pause_loading(self, is_paused: bool = True) -> None:
        """Keeps its resources from loading, as a slow disk would."""
        self._world.pause_loading(self._index, is_paused)

    def disconnect(self) -> None:
        self._world.disconnect(self._index)
