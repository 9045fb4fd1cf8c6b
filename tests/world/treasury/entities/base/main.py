import cellwright

heard = []


def onStart():
    heard.append(("start", len(cellwright.entities)))


def onStoreFailed(cause):
    heard.append(("failed",))


def onStoreRecovered():
    heard.append(("recovered",))


def hear(*answer):
    """A callback. It notes an entity by its database id."""
    heard.append(tuple(getattr(each, "databaseID", each) for each in answer))


def one(type):
    [entity] = [each for each in cellwright.entities.values() if each.className == type]
    return entity


def shift(giver, taker, amount):
    with cellwright.transaction(giver, taker, callback=hear):
        giver.savings -= amount
        taker.cellData["gold"] += amount
        if giver.savings < 0:
            raise ValueError("overdrawn")
