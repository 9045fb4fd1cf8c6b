import cellwright

# Where each client drew each entity, frame by frame.
cellwright.frames = {}


def onFrame(dt):
    for entity in cellwright.entities.values():
        key = cellwright.loginName(), entity.id
        cellwright.frames.setdefault(key, []).append(tuple(entity.position))
