import BigWorld


def onCellAppReady(isFromDB):
    BigWorld.globalData["isOpen"] = not isFromDB
