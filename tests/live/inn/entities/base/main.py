import cellwright


def onStart() -> None:
    cellwright.globalData["porter"] = cellwright.createEntity("Porter")


def onLogin(name: str, data: bytes) -> str | None:
    return "the inn is closed to you" if name.startswith("unwelcome") else None
