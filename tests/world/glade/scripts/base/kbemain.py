import KBEngine
from journal import note


def onInit(isReload):
    note("kbemain", "onInit", isReload)


def onBaseAppReady(isBootstrap):
    note("kbemain", "onBaseAppReady", isBootstrap)
    KBEngine.createEntityLocally("Atlas", {})
    KBEngine.addWatcher("places", "UINT32", lambda: len(KBEngine.globalData["atlas"].clearings))


def onReadyForLogin(isBootstrap):
    atlas = KBEngine.globalData["atlas"]
    return len(atlas.clearings) / len(atlas.places)


def onBaseAppShutDown(state):
    note("kbemain", "onBaseAppShutDown", state)
