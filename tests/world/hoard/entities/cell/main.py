import cellwright

heard = []


def onStart(space):
    heard.append(("start", len(cellwright.entities)))


def onLogin(name, data):
    heard.append(("login", name))


def onStop():
    for guild in cellwright.find(type="Guild", name="stoppers"):
        guild.gold += 1


def onStoreFailed(cause):
    heard.append(("failed", cause))


def onStoreRecovered():
    heard.append(("recovered",))
