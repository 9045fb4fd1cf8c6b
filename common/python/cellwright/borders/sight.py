"""`hideFrom` and manual areas of interest, in a cluster.

A cell remembers these only for entities that it has. So the watcher carries its rules, and they are
applied again whenever it, or an entity that they name, comes to a cell.
"""

from __future__ import annotations

from typing import Any

from ..gameplay import names
from ..gameplay.state import engine, state
from . import forward

Entity = Any

RULES = "@sight"  # a watcher's attribute: by entity and reason, whether that holds
# Joining a group gives every cell a ghost, and has `apply_to` called as that comes.
_RULED = ("@sight",)


def set_sight(watcher: Entity, seen: Entity, reason: int, holds: bool) -> None:
    if holds:
        names.join(seen, _RULED)
    _set_rule(watcher, seen, reason, holds)


def _set_rule(watcher: Entity, seen: Entity, reason: int, holds: bool) -> None:
    if engine._isElsewhere(watcher):
        forward(_set_rule, watcher, seen, reason, holds)
        return
    rules = getattr(watcher, "__dict__", {}).setdefault(RULES, {})
    if len(rules) % 64 == 63:
        for key in [key for key in rules if key[0].isDestroyed]:
            del rules[key]
    rules[seen, reason] = holds
    state.watchers[watcher] = None
    _apply(watcher, rules, seen, reason)


def _apply(watcher: Entity, rules: dict[Any, bool], seen: Entity, reason: int) -> None:
    holds = rules[seen, reason]
    if engine._setReason(watcher, seen, reason, holds) and not holds:
        del rules[seen, reason]


def apply_for(watcher: Entity) -> None:
    """It has arrived."""
    if rules := getattr(watcher, "__dict__", {}).get(RULES):
        state.watchers[watcher] = None
        for key in list(rules):
            _apply(watcher, rules, *key)


def apply_to(seen: Entity) -> None:
    """It has arrived, or its ghost has."""
    if _RULED not in getattr(seen, "__dict__", {}).get(names.GROUPS, ()):
        return
    for watcher in list(state.watchers):
        rules = getattr(watcher, "__dict__", {}).get(RULES)
        if not rules or watcher.isDestroyed or watcher.isGhost:
            del state.watchers[watcher]
            continue
        for reason in engine._SIGHT_REASONS:
            if (seen, reason) in rules:
                _apply(watcher, rules, seen, reason)


def forget_sight(watcher: Entity) -> None:
    """It has a new client, which starts with no rules."""
    getattr(watcher, "__dict__", {}).pop(RULES, None)
