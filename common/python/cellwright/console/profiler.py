"""Time by script method. It costs nothing while no Profile is running."""

import cProfile
import os
from types import CodeType
from typing import TypedDict

from . import server
from .commands import CommandError, Result, command
from .text import table

MAX_SECONDS = 600
SHOWN_ROWS = 30


class Row(TypedDict):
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
        self._profiler = cProfile.Profile(builtins=False, subcalls=False)
        self._profiler.enable()

    def stop(self) -> list[Row]:
        """The most costly first."""
        self._profiler.disable()
        Profile.running = None
        rows = [
            Row(method=each.code.co_qualname, calls=each.callcount,
                place=f"{os.path.basename(each.code.co_filename)}:{each.code.co_firstlineno}",
                own_seconds=each.inlinetime, total_seconds=each.totaltime)
            for each in self._profiler.getstats()
            if isinstance(each.code, CodeType)
            and os.path.dirname(each.code.co_filename) != os.path.dirname(__file__)
        ]
        return sorted(rows, key=lambda row: -row["own_seconds"])


@command
async def profile(seconds: float = 5) -> Result:
    """Measures the time in each script method for a while. Scripts run slower meanwhile."""
    if not 0 < seconds <= MAX_SECONDS:
        raise CommandError(f"a profile may take up to {MAX_SECONDS} seconds")
    start, taking = server.now(), Profile()
    try:
        await server.wait(seconds)
    finally:
        rows = taking.stop()
    seconds = server.now() - start
    lines = [(f"{row['own_seconds'] / seconds:.2%}", f"{row['own_seconds'] * 1000:.1f}",
              f"{row['total_seconds'] * 1000:.1f}", row["calls"], row["method"], row["place"])
             for row in rows[:SHOWN_ROWS]]
    text = table([("core", "own ms", "total ms", "calls", "method", "place"), *lines])
    return Result(f"{text}\nin {seconds:.1f} s", {"seconds": seconds, "methods": rows})
