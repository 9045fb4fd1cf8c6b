from typing import Any

import journal


def onGlobalData(key: Any, value: Any) -> None:
    if key != "guild":
        journal.entries.append(("set", key, value))


def onGlobalDataDel(key: Any) -> None:
    journal.entries.append(("del", key))
