"""What this world's tests share."""

import sys

import cellwright

HERE = (0, 0, 0)


def outcome(sim, future):
    for _ in range(200):
        if future.done():
            return future.result()
        sim.step()
    raise AssertionError("the store never answered")


def stored(sim, type, position=HERE, autoLoad=True, **properties):
    entity = sim.spawn(type, position, **properties)
    assert outcome(sim, entity.writeToDB(autoLoad=autoLoad))
    return entity


def by_id(*ids):
    live = {each.databaseID: each for each in cellwright.entities.values()}
    return live.get(ids[0]) if len(ids) == 1 else [live.get(id) for id in ids]


def item(name, count=1, isSelected=0):
    return {"name": name, "count": count, "isSelected": isSelected}


def heard():
    return sys.modules["main"].heard
