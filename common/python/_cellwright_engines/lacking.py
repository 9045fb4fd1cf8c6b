"""The other engines' names that we lack. Using one raises, and `check` lists each use.

A name that the module `BigWorld` or `KBEngine` lacks needs no entry, unless it has a reason.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    Names = dict[str, str]  # each with a reason or an alternative, which may be empty


def _all(names: str, reason: str = "") -> Names:
    return dict.fromkeys(names.split(), reason)


_NO_MESH = "navigation meshes are not read, so canNavigate() is false"
_NO_RESTORE = "a lost entity is not rebuilt from a backup"
_NO_GHOSTS = "of a hand-over, an entity hears only onEnteredCell"
_NO_GLOBAL_BASES = "keep the entity in globalData"
_NO_RENDERER = "nothing is rendered"

FUNCTIONS: Names = {
    "raycast": _NO_MESH,
    "executeRawDatabaseCommand": "the store's tables are not for scripts; use lookUp",
    "globalBases": _NO_GLOBAL_BASES,
    **_all("addBots bots", "use `cellwright bots --count`"),
    **_all("AvatarDropFilter BoidsFilter", "use AvatarFilter"),
}

# By engine and role.
METHODS: dict[tuple[str, str], Names] = {
    ("kbengine", "cell"): {
        **_all("navigate navigatePathPoints getRandomPoints", _NO_MESH),
        **_all("debugView getViewHystArea getWitnesses"),
    },
    ("kbengine", "base"): _all(
        "getRoundTripTime getTimeSinceHeardFromClient streamFileToClient streamStringToClient"
    ),
    ("bigworld", "cell"): {
        **_all("navigate navigateStep navigateFollow canNavigateTo getStopPoint", _NO_MESH),
        **_all("addVision addScanVision setVisionRange trackEntity addYawRotator"),
        **_all("accelerateToPoint accelerateToEntity accelerateAlongPath"),
    },
    ("bigworld", "base"): {
        **_all("streamFileToClient streamStringToClient"),
        **_all("registerGlobally deregisterGlobally", _NO_GLOBAL_BASES),
    },
}
_CELL_ATTRIBUTES = {
    "controlledBy": "a client moves its own player, and nothing else",
    "isOnGround": "a body has physics.onGround",
    "volatileInfo": "<Volatile> in the definition decides",
}
_BASE_ATTRIBUTES = _all(
    "shouldAutoArchive shouldAutoBackup", "every change to a stored entity is stored"
)
ATTRIBUTES: dict[tuple[str, str], Names] = {
    ("kbengine", "cell"): _CELL_ATTRIBUTES,
    ("kbengine", "base"): _BASE_ATTRIBUTES,
    ("bigworld", "cell"): _CELL_ATTRIBUTES,
    ("bigworld", "base"): _BASE_ATTRIBUTES,
    ("bigworld", "client"): _all("matrix physics targetCaps", _NO_RENDERER),
}
CALLBACKS: dict[tuple[str, str], Names] = {
    ("kbengine", "cell"): {
        **_all("onEnteringCell onLeavingCell onLeftCell", _NO_GHOSTS),
        **_all("onLoseControlledBy onUpdateBegin onUpdateEnd onWriteToDB"),
    },
    ("kbengine", "base"): {
        "onRestore": _NO_RESTORE,
        **_all("onCellAppDeath onPreArchive onWriteToDB onStreamComplete onLoseChargeCB"),
        "onReadyForShutDown": "a shutdown does not wait for scripts",
    },
    ("kbengine", "client"): _all("onControlled"),
    ("bigworld", "cell"): {
        **_all("onEnteringCell onLeavingCell onLeftCell", _NO_GHOSTS),
        **_all("onLoseControlledBy onWriteToDB"),
    },
    ("bigworld", "base"): {
        "onRestore": _NO_RESTORE,
        **_all("onCellAppDeath onPreArchive onWriteToDB onStreamComplete"),
    },
    ("bigworld", "client"): _all("onControlled"),
}


def explain(name: str, reason: str, role: str | None) -> str:
    return f"Cellwright lacks {name} on the {role}" + (f": {reason}" if reason else "")


class Method:
    """Stands for a method. It can be read, so that only a call raises."""

    def __init__(self, message: str) -> None:
        self.message = message

    def refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise NotImplementedError(self.message)

    def __get__(self, entity: object, owner: type | None = None) -> Any:
        return self if entity is None else self.refuse


class Attribute(Method):
    def __get__(self, entity: object, owner: type | None = None) -> Any:
        if entity is not None:
            raise AttributeError(self.message)
        return self

    def __set__(self, entity: object, value: object) -> None:
        self.refuse()


def mark(owner: type, engine: str, role: str, declared: set[str]) -> None:
    """Gives a script's class what it lacks, but for the names that it uses in its own way."""
    for table, kind in (METHODS, Method), (ATTRIBUTES, Attribute):
        for name, reason in table.get((engine, role), {}).items():
            if name not in declared and not hasattr(owner, name):
                setattr(owner, name, kind(explain(f"Entity.{name}", reason, role)))
