"""A client for a game that has its own interpreter and loop. See docs/python-client.md."""

from __future__ import annotations

import atexit
import logging
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from _cellwright_host import role

if not role.is_guest:
    raise ImportError("cellwright.client is for a game's own Python, with the wheel installed")

import _cellwright_client
from _cellwright_game import Session

__all__ = ["Client", "Event", "Stats"]

role.prepare("client")

_log = logging.getLogger("cellwright")
# These three follow the enumerations of the C headers.
_LEVELS = (logging.INFO, logging.WARNING, logging.ERROR)
_STATES = ("disconnected", "connecting", "connected", "closing")
_GUEST, _PASSWORD, _NEW_PASSWORD, _TOKEN = range(4)

_LOGOUT_SECONDS = 1.0
_PAUSE_SECONDS = 0.005


class Event(NamedTuple):
    """Something that the world's scripts have just been told."""

    kind: str  # connected, disconnected, enter, leave, set, call or level
    entity: Any
    name: str | None  # of the property or method
    value: Any  # a call's arguments, a level's name, or why the connection failed


class Stats(NamedTuple):
    bytesReceived: int
    bytesSent: int
    enters: int
    cacheHits: int
    roundTrip: float
    viewRadius: float


class Client:
    """A world's client scripts and one connection. It belongs to the thread that made it."""

    def __init__(
        self,
        world: str | os.PathLike[str],
        name: str = "",
        *,
        key: str | None = None,
        data: bytes = b"",
        timeout: float = 10.0,
    ) -> None:
        # Absolute, since files are read long after this, and a game may change its folder.
        self._session = Session(os.fsencode(os.path.abspath(world)), name, data, key, timeout)
        self._is_open = True
        atexit.register(self._close_at_exit)
        self._write_log()

    def connect(
        self,
        address: str,
        *,
        password: str | None = None,
        register: bool = False,
        token: str | None = None,
    ) -> None:
        """Begins to log in. `poll` tells how that went."""
        if password is not None and token is not None:
            raise ValueError("a login takes a password or a token, not both")
        if password is not None:
            self._session.connect(address, _NEW_PASSWORD if register else _PASSWORD, password)
        elif register:
            raise ValueError("registering needs a password")
        else:
            self._session.connect(address, _GUEST if token is None else _TOKEN, token)

    def poll(self) -> list[Event]:
        """Receives, runs the scripts, and sends. Call it every frame: it never waits."""
        try:
            self._session.poll()
        finally:
            self._write_log()
        events = [Event(*fields) for fields in self._session.events]
        self._session.events.clear()
        return events

    def disconnect(self) -> None:
        """Logs out at the next `poll`. The client may then connect again."""
        _cellwright_client.disconnect()

    def close(self) -> None:
        """Logs out, waits up to a second for the server's answer, and forgets the world."""
        if not self._is_open:
            return
        self._session.adopt_thread()  # its own may have ended
        try:
            self.disconnect()
            deadline = time.monotonic() + _LOGOUT_SECONDS
            self.poll()
            while self.state == "closing" and time.monotonic() < deadline:
                time.sleep(_PAUSE_SECONDS)
                self.poll()
        finally:
            self._is_open = False
            atexit.unregister(self._close_at_exit)
            self._session.close()
            self._write_log()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def state(self) -> str:
        return _STATES[self._session.state()]

    @property
    def player(self) -> Any:
        """None until it has entered."""
        return _cellwright_client.player()

    @property
    def entities(self) -> Mapping[int, Any]:
        return _cellwright_client.entities

    @property
    def cachedEntities(self) -> Mapping[int, Any]:
        return _cellwright_client.cachedEntities

    @property
    def stats(self) -> Stats:
        return Stats(*self._session.stats())

    def _close_at_exit(self) -> None:
        with suppress(RuntimeError):  # a daemon thread is in the middle of a poll
            self.close()

    def _write_log(self) -> None:
        lines = self._session.lines
        while lines:
            level, text = lines.pop(0)
            _log.log(_LEVELS[level], "%s", text)
