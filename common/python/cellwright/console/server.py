"""What the commands know of the server that runs them: its clock, and how to end it."""

from typing import Any

from cellwright.tasks import Future

# The admin listener's functions, which server/admin/bridge.c describes. None on the simulator.
listener: Any = None

# Game time will not do for waits: a load moves it, and a save holds its delayed calls.
_now = 0.0
_waits: list[tuple[float, Future]] = []


def now() -> float:
    """Seconds, which pass only while something waits."""
    return _now


def wait(seconds: float = 0) -> Future:
    """Is done after the first tick that ends at least this much later."""
    future = Future()
    _waits.append((_now + seconds, future))
    if listener:
        listener.wantTicks(True)
    return future


def after_tick(seconds: float) -> None:
    global _now
    _now += seconds
    due = [future for time, future in _waits if time <= _now + 1e-9]
    _waits[:] = [each for each in _waits if each[1] not in due]
    if listener:
        listener.wantTicks(bool(_waits))
    for future in due:
        future.set_result()


def forget_waits() -> None:
    _waits.clear()


def log(text: str) -> None:
    if listener:
        listener.log(text)
