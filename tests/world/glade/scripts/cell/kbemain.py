from journal import note


def onInit(isReload):
    note("kbemain", "onInit", isReload)


def onSpaceData(spaceID, key, value):
    note("kbemain", "onSpaceData", key, value)


def onAllSpaceGeometryLoaded(spaceID, isBootstrap, path):
    note("kbemain", "onAllSpaceGeometryLoaded", path)
