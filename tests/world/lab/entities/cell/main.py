log = []


def onStart(space):
    log.append(("onStart", space))


def onLogin(name, data):
    log.append(("onLogin", name, data))
    if name == "crash":
        raise KeyError(name)
    return {"banned": "you are banned", "nobody": False}.get(name)


def onStop():
    log.append(("onStop",))
