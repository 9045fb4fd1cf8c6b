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
