starts = []


def onCellStart():
    starts.append("cell")


def onStart(space):
    starts.append("world")
