"""Entities that set each other off: uses and signals."""

from __future__ import annotations

from _cellwright_host import shared

from ..borders import forward
from .calls import Space, callHandler, describe, handles, later, living, warn
from .names import members, named
from .state import engine, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .state import Entity

USE_OFF, USE_ON, USE_SET, USE_TOGGLE = range(4)

MAX_DEPTH = 64
MAX_DELIVERIES_PER_TICK = 20_000
MAX_DELAYED = 100_000


def switched(is_on: bool, useType: int, value: int = 0) -> bool:
    """What a use leaves a switch at."""
    if useType == USE_TOGGLE:
        return not is_on
    return bool(value) if useType == USE_SET else useType == USE_ON


def _cut_chain(receiver: Entity) -> None:
    """Names the loop, and leaves its members out until the chain has unwound."""
    chain = state.chain
    if receiver in chain:
        loop = chain[len(chain) - 1 - chain[::-1].index(receiver):]
        first = loop.index(min(loop, key=chain.index))
        loop = loop[first:] + loop[:first]
        state.looping.update(loop)
        path = " -> ".join(map(describe, loop + loop[:1]))
        warn(loop[0], f"a loop of targets was stopped at depth {MAX_DEPTH}: {path}")
    else:
        warn(chain[0], f"its targets go over {MAX_DEPTH} deep; stopped at {describe(receiver)}")


def _is_within_budget(receiver: Entity) -> bool:
    state.budget -= 1
    if state.budget == -1:
        path = " -> ".join(map(describe, [*state.chain[-4:], receiver]))
        limit = MAX_DELIVERIES_PER_TICK
        warn(receiver, f"over {limit} uses and signals in one tick; dropped the rest, at {path}")
    return state.budget >= 0


def _start_tick() -> None:
    state.budget_time, state.budget = engine.time(), MAX_DELIVERIES_PER_TICK
    # A script that ran out of time was not let run the `finally` blocks below.
    state.chain.clear()
    state.looping.clear()


def _deliver_from_afar(receiver: Entity, chain: tuple[Entity, ...], *call: Any) -> None:
    """The chain comes along, so that a loop through several cells ends too."""
    if engine.time() != state.budget_time:
        _start_tick()
    own, state.chain = state.chain, list(chain)
    try:
        _deliver(receiver, *call)
    finally:
        state.chain = own
        if not own:
            state.looping.clear()


def _deliver(receiver: Entity, handler: str, *arguments: object) -> None:
    if engine.time() != state.budget_time:
        _start_tick()
    if receiver.isDestroyed or receiver in state.looping or not handles(receiver, handler):
        return
    chain = state.chain
    if len(chain) >= MAX_DEPTH:
        _cut_chain(receiver)
    elif not _is_within_budget(receiver):
        pass
    elif state.is_clustered and engine._isElsewhere(receiver):
        forward(_deliver_from_afar, receiver, tuple(chain), handler, *arguments)
    else:
        chain.append(receiver)
        try:
            callHandler(receiver, handler, *arguments)
        finally:
            chain.pop()
            if not chain:
                state.looping.clear()


def _resume(space: Space, function: Callable[..., None], *arguments: object) -> None:
    state.delayed_deliveries -= 1
    host = engine._hostOf(space.id) if state.is_clustered and function is _fire else 0
    if host and host > 0:  # the instance has moved, and only its cell knows the names in it
        entity, keys, activator, *use_as = arguments
        note = space.id, living(entity), keys, living(activator), *use_as
        shared.send_to_peer(host, "targets", note)
    else:
        function(space.id, *arguments)


def take_note(note: tuple[Any, ...]) -> None:
    _fire(*note)


def count_delayed() -> None:
    """For when calls have come or gone without running."""
    state.delayed_deliveries = sum(
        alarm[3] is _resume and alarm[1] in state.pending_alarms for alarm in state.alarms
    )


def _after_delay(entity: Entity, function: Callable[..., None], *arguments: object) -> None:
    """Passes it the entity's space first. It outlives the entity, which may fire as it goes."""
    if not entity.delay or entity.delay <= 0:
        function(entity.spaceID, *arguments)
    elif state.delayed_deliveries >= MAX_DELAYED:
        warn(entity, f"over {MAX_DELAYED} delayed uses and signals are waiting; dropped its own")
    else:
        later(None, entity.delay, _resume, Space(entity.spaceID), function, *arguments)
        state.delayed_deliveries += 1


def use(
    entity: Entity,
    other: Entity = None,
    activator: Entity = None,
    useType: int = USE_TOGGLE,
    value: int = 0,
) -> None:
    _deliver(entity, "onUse", living(other), living(activator), useType, value)


def _fire(
    space: int, entity: Entity, keys: tuple[str, str, str, float], activator: Entity, *use_as: int
) -> None:
    message, killtarget, target, delay = keys
    if message and activator is not None:
        callHandler(activator, "onMessage", message)
    for victim in named(killtarget, space):
        if not victim.isDestroyed:
            victim.destroy()
    for receiver in named(target, space):
        if receiver is entity and not delay:
            warn(entity, "a loop of targets was stopped: it targets itself")
        else:
            use(receiver, entity, activator, *use_as)


def useTargets(
    entity: Entity, activator: Entity = None, useType: int = USE_TOGGLE, value: int = 0
) -> None:
    """After its `delay`: shows its `message`, removes its `killtarget`, and uses its `target`."""
    keys = entity.message, entity.killtarget, entity.target, entity.delay
    if keys[0] or keys[1] or keys[2]:
        _after_delay(entity, _fire, entity, keys, activator, useType, value)


def _receive_signal(
    space: int,
    receiver: Entity,
    name: str,
    arguments: dict[str, Any],
    sender: Entity,
    activator: Entity,
) -> None:
    _deliver(receiver, "onSignal", name, arguments, living(sender), living(activator))


def sendSignal(
    entity: Entity, to: Entity | str, name: str, /, activator: Entity = None, **arguments: object
) -> None:
    """Sends it to an entity, or to each with that `targetname`, after the receiver's `delay`."""
    for receiver in members(entity.spaceID, to.lower()) if isinstance(to, str) else [to]:
        if not receiver.isDestroyed and handles(receiver, "onSignal"):
            _signal(receiver, name, dict(arguments), entity, activator)


def _signal(receiver: Entity, *signal: Any) -> None:
    if receiver.isInReach:
        _after_delay(receiver, _receive_signal, receiver, *signal)
    else:
        forward(_signal, receiver, *signal)  # only its own cell knows its `delay`
