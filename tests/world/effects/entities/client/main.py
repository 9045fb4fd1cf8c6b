import cellwright

blasts = []
levels = []


def onLevelChanged(name):
    assert cellwright.level() == name and cellwright.player() is not None
    levels.append(name)
