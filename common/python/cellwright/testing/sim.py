"""A fresh world on a virtual clock."""

import json
import math
import os
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any

import cellwright
from _cellwright_host import crossing
from _cellwright_sim import World, WorldError

from . import imports
from . import link as links
from .client import Client
from .cluster import Cluster
from .store import Store

LONGEST_LOGIN_SECONDS = 120
MOST_PROCESSES = 64


class LoginError(RuntimeError):
    """A client was refused, or never got in. The message is the reason that it was given."""


@dataclass
class Run:
    """What the test runner and the current test's Sims tell each other."""

    default_seed: int = 0
    default_cells: int = 1
    sims: list["Sim"] = field(default_factory=list)
    world_imports: list[imports.Import] = field(default_factory=list)


current_run = Run()


class Base:
    """The base's interpreter, seen through plain copied values."""

    def __init__(self, world: World) -> None:
        self._world = world

    def eval(self, expression: str) -> Any:
        return crossing.outcome_of(self._world.evaluate_on_base(expression))


class Sim:
    def __init__(
        self,
        seed: int | None = None,
        settings: dict[str, Any] | None = None,
        *,
        cells: int | None = None,
        bases: int = 1,
        gateways: int = 1,
        near_wrap: bool = False,
        **link: float,
    ) -> None:
        links.check_settings(link)
        self.cells = current_run.default_cells if cells is None else cells
        layout = self.cells, bases, gateways
        if not all(1 <= count <= MOST_PROCESSES for count in layout):
            raise ValueError(f"cells, bases and gateways are each from 1 to {MOST_PROCESSES}")
        if self.cells == 1 and layout != (1, 1, 1):
            raise ValueError("a Sim with one cell is one process: give it more cells")
        self.seed = current_run.default_seed if seed is None else seed
        self.errors: list[BaseException] = []
        self.clients: list[Client] = []
        self.is_running = False
        self._link = link
        current_run.sims[:] = [sim for sim in current_run.sims if sim.is_running] + [self]
        random.seed(self.seed)
        self._world = World(
            self.seed % 2**64, dict(settings or {}), near_wrap, layout, self._add_error
        )
        self.store = Store(self._world)
        self._tick_rate = self._world.tick_rate()
        self.is_running = True
        imports.repeat(current_run.world_imports)

    def _add_error(self, error: BaseException | bytes, client: str | None, where: bytes) -> None:
        exception = crossing.rebuild(error) if isinstance(error, bytes) else error
        server = "the base" if isinstance(error, bytes) else "the cell"
        side = server if client is None else f"client {client}"
        exception.add_note(f"raised on {side}, in {where.decode(errors='replace')}")
        self.errors.append(exception)

    def __enter__(self) -> "Sim":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close(checks=exception is None)

    def close(self, checks: bool = True) -> None:
        """Runs onStop and ends the world. Fails if a script raised, or a client diverged."""
        if not self.is_running:
            return
        for client in self.clients:
            client._freeze()
        violation = self._world.check_owners(False)
        self._world.close()
        self.is_running = False
        if not checks:
            return
        if violation:
            raise AssertionError(violation)
        if self.errors:
            first = self.errors[0]
            count = f"{len(self.errors)} exception{'s' * (len(self.errors) > 1)}"
            message = f"scripts raised {count}; the first was {type(first).__name__}: {first}"
            raise AssertionError(message) from first
        for client in self.clients:
            stats = client.stats
            if (stats["refreshes"] or stats["bad_records"]) and not client.is_tampered:
                raise AssertionError(f"client {client.name} diverged from the server: {stats}")

    @property
    def base(self) -> Base:
        return Base(self._world)

    @property
    def cluster(self) -> Cluster:
        if self.cells == 1:
            raise RuntimeError("a Sim with one cell is no cluster: give it `cells=4`, say")
        return Cluster(self._world)

    @property
    def stats(self) -> dict[str, int]:
        return self._world.stats()

    def spawn(self, *args: Any, **properties: Any) -> Any:
        return cellwright.spawn(*args, **properties)

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            self._world.step()

    def run(self, seconds: float) -> None:
        self.step(math.ceil(seconds * self._tick_rate - 1e-6))

    def settle(self) -> None:
        self._world.settle()

    def restart(self, crash: bool = False) -> None:
        """Starts the server anew on the same store. A crash runs no hook, and commits nothing."""
        try:
            self._world.restart(bool(crash))
        except WorldError:
            self.is_running = False
            raise
        imports.repeat(current_run.world_imports)

    def token(self, name: str, seconds: float = 60, **claims: Any) -> str:
        """A token for one login, as the game's backend would sign it."""
        return self._world.sign_token(name, math.ceil(seconds), json.dumps(claims))

    def console(self, line: str) -> Any:
        """Runs a console command to its end. Gives its Result, or raises CommandError."""
        from . import console

        return console.run(line, self.step, self._tick_rate)

    def overload(self, level: int) -> None:
        """From now on the cells behave as at this level of overload, from 0 to 3."""
        self._world.overload(level)

    def reload(self) -> None:
        """Reloads the server's scripts now. Raises ReloadError if the old ones still run."""
        outcome = cellwright.reload()
        self._world.reload()
        outcome.result()
        imports.repeat(current_run.world_imports)

    def record(self, path: str | os.PathLike[str]) -> None:
        """Has the next client to join write all that it is given to this file."""
        self._world.record(os.fsencode(path))

    def join(
        self,
        name: str,
        position: Sequence[float] | None = None,
        *,
        data: bytes = b"",
        scripts: bool = True,
        password: str | None = None,
        token: str | None = None,
        register: bool = False,
    ) -> Client:
        if (token is not None) if password is not None else register:
            raise TypeError("join takes a password or a token, and registers with a password")
        link = links.as_tuple(self._link)
        index = self._world.join(name, data, position, link, scripts, password, token, register)
        client = Client(self._world, index, name, self._link)
        self.clients.append(client)
        for _ in range(math.ceil(LONGEST_LOGIN_SECONDS * self._tick_rate)):
            if client.reason is not None:
                raise LoginError(client.reason)
            self.step()
            player = client.player
            if client.id in client.active and (player is None or player.id == client.id):
                return client
        raise LoginError(f"{name} had no player after {LONGEST_LOGIN_SECONDS} s")
