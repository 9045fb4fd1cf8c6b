import cellwright


def onStart(space: int) -> None:
    cellwright.spawn("Door", (3, 0, 0), style="oak")
