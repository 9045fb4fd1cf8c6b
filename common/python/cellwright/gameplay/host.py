"""What server/script/gameplay.c calls, and the one list of the names that scripts get."""

from __future__ import annotations

import cellwright

from .. import borders, saves
from ..saves import requests
from . import bodies, calls, harm, names, targets, use_key
from .calls import ring
from .names import fit, index
from .state import engine, parameter_counts, state

__all__ = ["fit", "forget_classes", "index", "install", "ring", "start", "stop"]

# Each takes an entity first, and is both a method and a function of the module.
METHODS = (
    bodies.forward,
    bodies.look,
    bodies.move,
    bodies.setModel,
    calls.later,
    calls.setThink,
    harm.damage,
    harm.radiusDamage,
    targets.sendSignal,
    targets.use,
    targets.useTargets,
    use_key.beginUse,
    use_key.endUse,
    use_key.findUseTarget,
)
FUNCTIONS = (
    borders.ask,
    borders.onReal,
    calls.cancelLater,
    names.named,
    requests.deleteSave,
    requests.listSaves,
    requests.loadSpace,
    requests.saveSpace,
    targets.switched,
)
CONSTANTS = ("USE_OFF", "USE_ON", "USE_SET", "USE_TOGGLE")
DEFAULTS = {
    "target": "",
    "killtarget": "",
    "delay": 0.0,
    "message": "",
    "maxHealth": 100,
    "mass": 200,
    "useMode": None,
    "useHint": "",
}


def install() -> None:
    entity = engine.Entity
    for method in METHODS:
        setattr(entity, method.__name__, method)
    for name, default in DEFAULTS.items():
        setattr(entity, name, names.Attribute(name, default))
    entity.targetname = names.IndexedName(names.Attribute("targetname", ""))
    entity.takeDamage = harm.TakeDamage("takeDamage", None)

    exported: dict[str, object] = {each.__name__: each for each in (*METHODS, *FUNCTIONS)}
    exported["SaveError"] = saves.SaveError
    exported.update((name, getattr(targets, name)) for name in CONSTANTS)
    vars(cellwright).update(exported)
    cellwright.__all__.extend(exported)


def start(tick_rate: float, game: str, deathmatch: int, is_clustered: int) -> None:
    state.reset(1 / tick_rate, game, bool(deathmatch))
    state.is_single, state.is_clustered = not is_clustered, bool(is_clustered)


def forget_classes() -> None:
    parameter_counts.clear()


def stop() -> None:
    state.reset()
    forget_classes()
