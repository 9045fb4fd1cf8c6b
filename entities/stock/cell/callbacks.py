"""Lets a subclass call `super()` in any callback, whether or not the stock class has that one.

Empty methods on the stock classes would do it, but the engine would then call them: an `onTick`
for every entity, and an `onTouch` for every step of every monster.
"""

from typing import Any

import cellwright

CALLBACKS = (
    "onBlocked",
    "onCorpseHit",
    "onDestroy",
    "onDie",
    "onLevelReady",
    "onLogout",
    "onMove",
    "onPain",
    "onReached",
    "onReload",
    "onRestore",
    "onSignal",
    "onThink",
    "onTick",
    "onTimer",
    "onTouch",
    "onUse",
)


def _last_base(name: str) -> type:
    def callback(self: Any, *arguments: object, **keywords: object) -> None:
        if name == "onThink":
            self.thinkAsStock()

    return type(f"Last_{name}", (), {name: callback, "__slots__": ()})


_LAST_BASES = {name: _last_base(name) for name in CALLBACKS}


class Subclassable(cellwright.Entity):
    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name, last in _LAST_BASES.items():
            owners = [base for base in cls.__mro__ if name in vars(base)]
            if owners and not any(base.__module__.startswith("stock.") for base in owners):
                cls.__bases__ += (last,)

    def thinkAsStock(self) -> None:
        """What `super().onThink()` does."""
