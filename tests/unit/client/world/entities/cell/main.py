import cellwright


def onStart(space):
    cellwright.spawn("Crate", (3, 0, 4), style="oak")


def onLogin(name, data):
    if name.startswith("banned"):
        return False
