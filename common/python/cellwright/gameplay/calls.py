"""Calling a script's handlers, now or later, so that one's failure does not stop the rest."""

from __future__ import annotations

from heapq import heapify, heappop, heappush

from _cellwright_core import RangeError, ScriptTimeout, _report
from _cellwright_host.loader import unbound
from _cellwright_host.signatures import most_arguments

from ..borders import forward
from ..tasks import adopt
from .state import engine, parameter_counts, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .state import Entity

MAX_DELAY = 1e12
MAX_ALARMS = 4_000_000
LEAST_ALARMS_BETWEEN_SWEEPS = 1000
MAX_REMEMBERED_WARNINGS = 10_000


class CallId(int):
    """What `later` gives. A save knows it by its type, and keeps it pointing at its call."""

    __slots__ = ()


class Space:
    """Among a delayed call's arguments, it ties the call to a space, whose id a load may change."""

    __slots__ = ("id",)

    def __init__(self, space: int) -> None:
        self.id = space


def describe(entity: Entity) -> str:
    name = entity.targetname if entity.isInReach else None
    return f"{entity.className} {entity.id}" + (f" {name!r}" if name else "")


def warn(entity: Entity, message: str) -> None:
    """Logs a mistake in a level, once."""
    text = f"{describe(entity)}: {message}"
    if text not in state.warnings:
        if len(state.warnings) >= MAX_REMEMBERED_WARNINGS:
            state.warnings.clear()
        state.warnings.add(text)
        engine._warn(text)


def _parameter_count(kind: type, name: str) -> int:
    count = parameter_counts.get((kind, name))
    if count is None:
        handler = unbound(kind, name)
        count = -1 if handler is None else most_arguments(handler, True)
        parameter_counts[kind, name] = count
    return count


def handles(entity: Entity, name: str) -> bool:
    return _parameter_count(type(entity), name) >= 0


def callHandler(entity: Entity, name: str, *arguments: object) -> Any:
    """Gives it as many arguments as it declares. None if it is missing, raised or was sent on."""
    count = parameter_counts.get((type(entity), name)) or _parameter_count(type(entity), name)
    if count < 0 or entity.isDestroyed:
        return None
    if state.is_clustered and engine._isElsewhere(entity):
        return forward(callHandler, entity, name, *arguments[:count])
    try:
        return adopt(getattr(entity, name)(*arguments[:count]), entity)
    except ScriptTimeout:
        raise
    except BaseException as error:
        _report(error, f"{entity.className} {entity.id}: {name}")
        return None


def living(entity: Entity) -> Entity:
    """The entity, or None once it is destroyed."""
    return None if entity is None or entity.isDestroyed else entity


def sweep() -> None:
    """Drops destroyed entities' calls, which would keep them in memory until they were due."""
    alarms, pending = state.alarms, state.pending_alarms
    pending.difference_update([a[1] for a in alarms if a[2] is not None and a[2].isDestroyed])
    alarms[:] = [each for each in alarms if each[1] in pending]
    heapify(alarms)
    if state.is_clustered:
        state.alarm_owners = {n: each for n, each in state.alarm_owners.items() if n in pending}
        state.departed_alarms.clear()
    state.alarms_until_sweep = 2 * len(alarms) + LEAST_ALARMS_BETWEEN_SWEEPS
    engine._setAlarm(alarms[0][0] if alarms else float("inf"))


def later(entity: Entity, delay: float, function: Callable[..., object], *arguments: object) -> int:
    """Calls it on a later tick, unless the entity is destroyed first. `entity` may be None."""
    if not callable(function):
        raise TypeError(f"later needs something to call, not {type(function).__name__}")
    if not -MAX_DELAY <= delay <= MAX_DELAY:
        raise RangeError(f"a delay must be at most {MAX_DELAY:g} seconds, not {delay}")
    if state.is_clustered and engine._isElsewhere(entity) and not entity.isGhost:
        if engine._cellsInView():
            return CallId(engine._visit(entity, later, entity, delay, function, *arguments))
    alarms = state.alarms
    if len(alarms) >= state.alarms_until_sweep:
        sweep()
    if len(state.pending_alarms) >= MAX_ALARMS:
        raise RuntimeError(f"a world may have at most {MAX_ALARMS} calls waiting")
    due = engine.time() + max(delay, state.tick_seconds / 2)
    state.last_alarm = alarm = state.last_alarm + 1
    if state.is_clustered and entity is not None:
        _set_in_cluster(entity, alarm, due, function, arguments)
        return CallId(alarm)
    if not alarms or due < alarms[0][0]:
        engine._setAlarm(due)
    heappush(alarms, (due, alarm, entity, function, arguments))
    state.pending_alarms.add(alarm)
    return CallId(alarm)


def _push(entity: Entity, alarm: int, due: float, function: Any, arguments: Any) -> None:
    if alarm in state.departed_alarms:
        sweep()  # it has come back, and the heap cannot order two of one id
    if not state.alarms or due < state.alarms[0][0]:
        engine._setAlarm(due)
    heappush(state.alarms, (due, alarm, entity, function, arguments))
    state.pending_alarms.add(alarm)


def _set_in_cluster(entity: Entity, alarm: int, due: float, function: Any, arguments: Any) -> None:
    """A call travels with its entity. One that only depends on a ghost's life stays here."""
    if not entity.isGhost:
        _push(entity, alarm, due, function, arguments)
        _file(entity, alarm, due, function, arguments)
    elif getattr(function, "__self__", None) is entity:
        forward(_set_in_cluster, entity, alarm, due, function, arguments)
    else:
        _push(entity, alarm, due, function, arguments)


def _file(entity: Entity, alarm: int, due: float, function: Any, arguments: Any) -> None:
    engine._callsOf(entity)[alarm] = due, function, arguments
    state.alarm_owners[alarm] = entity


def _unfile(alarm: int) -> None:
    if (owner := state.alarm_owners.pop(alarm, None)) is not None:
        engine._callsOf(owner).pop(alarm, None)


def file_all() -> None:
    """For when calls have come or changed by other means than `later`."""
    for due, alarm, entity, *call in state.alarms if state.is_clustered else ():
        if entity is not None and alarm in state.pending_alarms and not entity.isGhost:
            _file(entity, alarm, due, *call)


def send_away(entity: Entity) -> None:
    """It has left for another cell, with its calls."""
    for alarm in engine._callsOf(entity):
        state.alarm_owners.pop(alarm, None)
        state.pending_alarms.discard(alarm)
        state.departed_alarms.add(alarm)


def take_in(entity: Entity) -> None:
    """It has come from another cell, with its calls."""
    filed = engine._callsOf(entity)
    for alarm, (due, function, arguments) in list(filed.items()):
        if callable(function):
            _push(entity, alarm, due, function, arguments)
            state.alarm_owners[alarm] = entity
        else:
            del filed[alarm]  # a reload took its method away


def postpone(seconds: float) -> None:
    """Every delayed call, for when the clock has jumped."""
    state.alarms[:] = sorted((each[0] + seconds, *each[1:]) for each in state.alarms)
    engine._setAlarm(state.alarms[0][0] if state.alarms else float("inf"))
    file_all()


def cancelLater(alarm: int) -> bool:
    """Returns whether that call was still waiting."""
    if alarm not in state.pending_alarms:
        cells = engine._cellsInView() if state.is_clustered else ()
        return any(engine._visit(cell, _cancel_here, alarm) for cell in cells)
    return _cancel_here(alarm)


def _cancel_here(alarm: int) -> bool:
    if alarm not in state.pending_alarms:
        return False
    state.pending_alarms.remove(alarm)
    if state.is_clustered:
        _unfile(alarm)
    # So that putting off a distant call again and again does not fill the heap.
    if len(state.alarms) > 2 * len(state.pending_alarms) + 1000:
        state.alarms[:] = sorted(each for each in state.alarms if each[1] in state.pending_alarms)
        engine._setAlarm(state.alarms[0][0] if state.alarms else float("inf"))
    return True


def ring() -> None:
    """Runs the first delayed call, which is due."""
    alarms = state.alarms
    _, alarm, entity, function, arguments = heappop(alarms)
    if alarms:
        engine._setAlarm(alarms[0][0])
    if alarm not in state.pending_alarms:
        state.departed_alarms.discard(alarm)
        return
    state.pending_alarms.remove(alarm)
    if state.is_clustered:
        _unfile(alarm)
    if entity is not None and entity.isDestroyed:
        return
    try:
        if state.is_clustered:
            adopt(engine._visit(entity, function, *arguments), entity)
        else:
            adopt(function(*arguments), entity)
    except ScriptTimeout:
        raise
    except BaseException as error:
        owner = "later" if entity is None else f"{entity.className} {entity.id}"
        _report(error, f"{owner}: {getattr(function, '__name__', 'a delayed call')}")


def setThink(entity: Entity, method: Callable[[], object] | str | None, delay: float = 0) -> None:
    """Its next think runs this, in place of onThink. None cancels."""
    if isinstance(method, str):
        method = getattr(entity, method)
    elif method is not None and getattr(type(entity), getattr(method, "__name__", ""), 0) is method:
        method = getattr(entity, method.__name__)
    if method is not None and not callable(method):
        raise TypeError(f"setThink needs a method, not {type(method).__name__}")
    entity.nextThink = None if method is None else engine.time() + delay
    engine._setThinker(entity, method)
