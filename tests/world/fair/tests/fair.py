"""What this world's tests share."""

import cellwright

HERE = (0, 0, 0)


def base(sim, *statements):
    """Runs them among the names of the base's main.py."""
    sim.base.eval(f"exec({chr(10).join(statements)!r}, vars(__import__('main')))")


def read(sim, expression):
    return sim.base.eval(f"eval({expression!r}, vars(__import__('main')))")


def until(sim, condition):
    for _ in range(600):
        if condition():
            return
        sim.step()
    raise AssertionError("it never happened")


def outcome(sim, future):
    until(sim, future.done)
    return future.result()


def enter(sim, name, **how):
    """Gives the client once it has its pedlar, in the world."""
    client = sim.join(name, **how)
    until(sim, lambda: client.player is not None and client.player.className == "Pedlar")
    return client


def stall(sim, **properties):
    entity = sim.spawn("Stall", HERE, **properties)
    assert outcome(sim, entity.writeToDB(autoLoad=True))
    return entity


def stalls():
    return sorted(cellwright.find(type="Stall"), key=lambda each: each.databaseID)


def absent_pedlar(sim, name="pedlar"):
    """One with no cell part, under that name in the base's main.py."""
    creation = f"{name} = cellwright.createEntity('Pedlar')"
    base(sim, creation, f"{name}.writeToDB(None, True)")
    sim.step(3)
