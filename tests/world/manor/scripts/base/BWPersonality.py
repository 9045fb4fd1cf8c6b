import BigWorld

heard = []


def onInit(isReload):
    heard.append(isReload)


def onBaseAppReady(isBootstrap):
    BigWorld.createBaseAnywhere("Grounds", {}, lambda grounds: grounds.createInNewSpace())
