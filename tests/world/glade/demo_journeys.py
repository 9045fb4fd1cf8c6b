"""Run by `cellwright test` on KBEngine's demo: what its bots seldom or never do by themselves."""

import KBEngine
from cellwright.testing import Sim

CROSSING_GATE = 40001001
DUNGEON = 5


def enter(sim, name):
    """Logs a client in to the map that has gates."""
    client = sim.join(name, data=b"kbengine_unity3d_demo")
    sim.run(3)
    assert client.player.className == "Avatar"
    return client


def mapping(client):
    return client.eval("cellwright.player().clientapp.getSpaceData('_mapping')")


def test_gates_dungeons_deaths_and_second_logins():
    with Sim(seed=1, latency=0.05, loss=0.1) as sim:
        sim.run(40)
        ann = enter(sim, "ann")
        avatar = ann.player
        gates = avatar.entitiesInRange(1000, "Gate")
        [gate] = [each for each in gates if each.uid == CROSSING_GATE]
        avatar.teleport(None, gate.position, (0, 0, 0))
        sim.run(2)
        assert mapping(ann) == "spaces/teleportspace"

        avatar.teleportSpace(DUNGEON, (0, 0, 0), (0, 0, 0), {})
        sim.run(2)
        assert mapping(ann) == "spaces/duplicate"
        dungeon = avatar.getCurrSpace()
        avatar.teleportSpace(3, (-97, 1.5, -158), (0, 0, 0), {})
        sim.run(45)
        assert dungeon.isDestroyed and mapping(ann) == "spaces/kbengine_unity3d_demo"

        avatar.die(0)
        sim.run(1)
        assert ann.active[avatar.id]["HP"] == 0
        sim.run(13)
        assert avatar.HP > 0

        again = enter(sim, "ann")
        assert ann.reason and avatar.isDestroyed and again.player is not avatar
        again.disconnect()
        sim.run(12)
        assert not [each for each in KBEngine.entities.values() if each.className == "Avatar"]
