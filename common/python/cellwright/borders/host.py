"""What server/script calls in a cluster. No other world imports it."""

from __future__ import annotations

from types import FunctionType
from typing import Any

from _cellwright_core import _tasksByOwner
from _cellwright_host import per_cell

from ..gameplay import calls, names
from ..gameplay.calls import CallId
from ..gameplay.names import GROUPS
from ..gameplay.state import engine, state
from ..saves.naming import Names
from ..saves.packing import COMPONENTS
from . import luggage, mark, sight
from .letters import (
    call_clients,
    change_world,
    forward_action,
    forward_exposed,
    introduce,
    take_letter,
    teleport_near,
)
from .luggage import pack, unpack
from .sight import forget_sight, set_sight

__all__ = [
    "COMPONENTS",
    "CallId",
    "GROUPS",
    "call_clients",
    "change_world",
    "forget_sight",
    "forward_action",
    "forward_exposed",
    "introduce",
    "pack",
    "set_sight",
    "take_letter",
    "teleport_near",
    "unpack",
]

# Delayed calls keep their ids as they travel, so each cell numbers its own from a different start.
CALL_IDS_PER_CELL = 1 << 40


def start() -> object:
    per_cell.visit = engine._visit
    return per_cell.kept


def stop() -> None:
    per_cell.visit = None
    per_cell.cell = 0
    luggage.forget_classes()
    luggage.forget_warnings()


def forget_classes() -> None:
    luggage.forget_classes()


def join(member: int, call_timeout: float) -> None:
    per_cell.cell = member
    state.call_timeout = call_timeout
    state.last_alarm += member * CALL_IDS_PER_CELL


def fit(kind: Any, declared: list[tuple[str, bool]]) -> bool:
    """Has a class's declared methods run on the real. Returns whether it has `__slots__`."""
    for path, has_result in declared:
        slot, _, name = path.rpartition(".")
        holder = getattr(getattr(kind, slot, None), "kind", object) if slot else kind
        for base in holder.__mro__:
            if type(method := vars(base).get(name)) is FunctionType:
                setattr(base, name, mark(method, has_result))
    return bool(Names().slots_of(kind))


def has_delayed_targets() -> bool:
    return state.delayed_deliveries > 0


def depart(entity: Any) -> None:
    calls.send_away(entity)
    end_tasks(entity)


def end_tasks(entity: Any) -> None:
    for task in list(_tasksByOwner.get(id(entity), ())):
        luggage.warn(entity, f"the task {task._coroutine.__name__}", "it is waiting at an `await`")
        task.cancel()


def arrive(entity: Any) -> None:
    calls.take_in(entity)
    regroup(entity)
    sight.apply_for(entity)


def regroup(entity: Any) -> None:
    names.regroup(entity)
    sight.apply_to(entity)
