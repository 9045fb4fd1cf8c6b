import builtins
from typing import Any

import cellwright
import journal

# For the tests' expressions.
vars(builtins).update(journal=journal, entities=cellwright.entities)


def onStart() -> None:
    cellwright.globalData["guild"] = cellwright.createEntity("Guild")


def onLogin(name: str, data: bytes) -> str | None:
    return "no thieves" if name == "thief" else None


def onGlobalData(key: Any, value: Any) -> None:
    journal.entries.append(("set", key, value))


def onGlobalDataDel(key: Any) -> None:
    journal.entries.append(("del", key))
