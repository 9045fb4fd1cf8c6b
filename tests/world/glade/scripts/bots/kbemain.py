from journal import note


def onInit(isReload):
    note("kbemain", "onInit", isReload)


def onFinish():
    note("kbemain", "onFinish")
