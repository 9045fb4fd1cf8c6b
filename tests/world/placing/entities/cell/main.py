events: list[str] = []


def onStart(space: int) -> None:
    events.append("start")
