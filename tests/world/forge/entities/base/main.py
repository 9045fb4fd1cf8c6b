import cellwright


def onStart():
    global guild
    guild = cellwright.createEntity("Guild")
