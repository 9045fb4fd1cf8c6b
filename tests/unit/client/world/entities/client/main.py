import cellwright

told = []
frames = []


def onConnected():
    told.append("connected")


def onDisconnected(reason):
    told.append(f"disconnected with {len(cellwright.allEntities)}")


def onFrame(dt):
    frames.append(dt)
