"""When tasks run: on a server role's own clock, which common/script/tasks.c drives; and on a
client through its `callback`, which knows whose turn it is when clients share an interpreter."""

from __future__ import annotations

import sys
from _heapq import heapify, heappop, heappush

from _cellwright_core import _wakeAt

from . import per_cell, role

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Action = Callable[[], object]

# Times are sums of floats, so one that is meant to fall on a tick may be just after it.
SLACK = 1e-9
# Tasks that keep waking each other go on in the next tick.
ROUNDS_PER_TICK = 16

on_reset: list[Action] = []  # for those whose timers end with the world

_ready: list[Action] = []
_timers: list[list[Any]] = []  # a heap of [due, number, action]; no action once it is over
_last_number = 0
_cancelled_count = 0
per_cell.keep(sys.modules[__name__], _ready=list, _timers=list, _cancelled_count=int)


def _engine() -> Any:
    if role.native is None:
        raise RuntimeError("tasks run only in a world's scripts")
    return role.native


def soon(action: Action) -> None:
    if role.name == "client":
        _engine().callback(0, action)
    else:
        _ready.append(action)
        _wakeAt(0.0)


def after(seconds: float, action: Action) -> Any:
    """Runs it on a later tick. Returns what `cancel` takes."""
    global _last_number
    if role.name == "client":
        return _engine().callback(seconds, action)
    _last_number += 1
    timer = [_engine().time() + max(seconds - SLACK, SLACK), _last_number, action]
    heappush(_timers, timer)
    _wakeAt(timer[0])
    return timer


def cancel(timer: Any) -> None:
    """Harmless after it has run. A client's timer is left to run."""
    global _cancelled_count
    if role.name == "client" or timer[2] is None:
        return
    timer[2] = None
    _cancelled_count += 1
    if _cancelled_count > len(_timers) // 2 + 100:
        _timers[:] = [each for each in _timers if each[2] is not None]
        heapify(_timers)
        _cancelled_count = 0


def postpone(seconds: float) -> None:
    """Every timer, for when the clock has jumped."""
    for timer in _timers:
        timer[0] += seconds
    heapify(_timers)


def run(now: float) -> None:
    """The watchdog is not armed here: each action guards what it runs of a script."""
    global _cancelled_count
    try:
        while _timers and _timers[0][0] <= now:
            timer = heappop(_timers)
            action, timer[2] = timer[2], None
            if action is None:
                _cancelled_count -= 1
            else:
                action()
        for _ in range(ROUNDS_PER_TICK):
            actions = _ready[:]
            _ready.clear()
            for action in actions:
                action()
            if not _ready:
                break
    finally:
        if _ready or _timers:
            _wakeAt(0.0 if _ready else _timers[0][0])


def reset() -> None:
    global _cancelled_count
    for timer in _timers:
        timer[2] = None
    for action in on_reset:
        action()
    _ready.clear()
    _timers.clear()
    _cancelled_count = 0
