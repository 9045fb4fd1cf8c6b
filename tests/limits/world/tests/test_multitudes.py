"""Counts that take too long to reach under the sanitizers."""

import cellwright
from cellwright.testing import Sim, raises
from page import limit
from sides import HERE, both_sides, fill


def test_spaces_and_temporaries():
    with Sim() as sim:
        most = limit("Spaces")
        made = [cellwright.createSpace() for _ in range(most - 1)]
        with raises(RuntimeError, f"at most {most}"):
            cellwright.createSpace()
        cellwright.destroySpace(made[0])
        cellwright.createSpace()
        for _ in range(2):
            fill(limit("Temporaries in a tick"), lambda: cellwright.spawnTemporary("Flash", HERE),
                 cellwright.SpawnError)
            sim.step()


def test_mail():
    with Sim(settings={"player": "Clerk"}) as sim:
        base, before = sim.join("ann", scripts=False).player.base, sim.stats["mail"]
        most = 2 * limit("Messages in one exchange of mail")
        for _ in range(most + 1):
            base.bounce(0)
        for expected in most, most + 1:
            sim.step()
            assert sim.stats["mail"] - before == expected


def test_client_scripts():
    with Sim() as sim:
        ann = sim.join("ann", HERE)
        both_sides("A client script's wait",
                   lambda n: ann.eval(f"cellwright.cancelCallback(cellwright.callback({n}, int))"),
                   ValueError)
        most, add = limit("A client script's waiting callbacks"), "cellwright.callback(99, int)"
        ann.eval(f"all({add} for _ in range({most}))")
        with raises(RuntimeError, str(most)):
            ann.eval(add)

        most = limit("Names in a list of resources")
        for count in most, most + 1:
            chest = sim.spawn("Chest", HERE, lids=count)
            sim.run(1)
            assert chest.id in ann.active and len(sim.errors) == (count > most)
        assert f"over {most} names" in str(sim.errors.pop())


def count_until_refused(sim, sender, send, most):
    """Calls it on the sender's own cell, once in each tick."""
    count = 0
    while not sim.errors and count <= most:
        sender.later(0, send)
        sim.step()
        count += not sim.errors
    assert "already waiting" in str(sim.errors.pop())
    return count


def test_what_a_silent_member_is_owed():
    settings = {"player": "Clerk", "cluster.first_border_x": 0, "cluster.ghost_distance": 200,
                "cluster.lease_seconds": 3600}
    with Sim(cells=2, settings=settings) as sim:
        near, far = (sim.spawn("Thing", (x, 0, 0)) for x in (-50, 50))
        clerk = sim.join("ann", (-50, 0, 0), scripts=False).player
        sim.run(1)
        sim.cluster.owner_of(far).pause(1000)
        size = (1 << 20) - 256
        most = limit("Messages that other members have yet to acknowledge") // size + 1
        assert count_until_refused(sim, near, lambda: near.send(far.id, size), most) == most
        assert count_until_refused(sim, near, lambda: clerk.client.hear(), 0) == 0
        most = limit("Mail waiting between base and cell") // size + 1
        assert count_until_refused(sim, near, lambda: clerk.base.keep(bytes(size)), most) == most

        sim.cluster.owner_of(far).pause(0)
        sim.run(10)
        near.later(0, near.send, far.id, 7)
        sim.run(1)
        assert far.taken == 7


def test_temporaries_that_a_client_is_owed():
    with Sim() as sim:
        ann = sim.join("ann", HERE, scripts=False)
        sim.settle()
        ann.link.loss = 1
        for count, lost in (limit("Temporaries that a client is owed"), 0), (1, 1):
            for _ in range(count):
                cellwright.spawnTemporary("Flash", HERE)
            sim.step()
            assert sim.stats["temporaries_given_up"] == lost
