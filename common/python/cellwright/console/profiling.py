"""Time by script method. It costs nothing while no Profile is running."""

import cProfile
import os
from collections.abc import Callable
from types import CodeType
from typing import Any, TypedDict

from _cellwright_host import role

from .commands import CommandError

MAX_ROWS = 1000


class Row(TypedDict):
    role: str
    method: str
    place: str
    calls: int
    own_seconds: float  # with the engine's functions that it called, but not other scripts
    total_seconds: float


class Profile:
    """Measures this interpreter's scripts from its creation until `stop`. One runs at a time."""

    running: "Profile | None" = None

    def __init__(self) -> None:
        if Profile.running:
            raise CommandError("a profile is already being taken")
        Profile.running = self
        self._profiler: Any = cProfile.Profile(builtins=False, subcalls=False)
        self._profiler.enable()

    def stop(self) -> list[Row]:
        """The most costly first."""
        self._profiler.disable()
        Profile.running = None
        rows = [
            Row(role=str(role.name), method=each.code.co_qualname, calls=each.callcount,
                place=f"{os.path.basename(each.code.co_filename)}:{each.code.co_firstlineno}",
                own_seconds=each.inlinetime, total_seconds=each.totaltime)
            for each in self._profiler.getstats()
            if isinstance(each.code, CodeType)
            and os.path.dirname(each.code.co_filename) != os.path.dirname(__file__)
        ]
        return sorted(rows, key=lambda row: -row["own_seconds"])[:MAX_ROWS]


def unmeasured(function: Callable[..., None]) -> Callable[..., None]:
    """Keeps an operator's own requests out of the profile."""

    def run(*arguments: object) -> None:
        taking = Profile.running
        if taking:
            taking._profiler.disable()
        try:
            function(*arguments)
        finally:
            if taking and taking is Profile.running:
                taking._profiler.enable()

    return run
