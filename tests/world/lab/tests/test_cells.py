"""A world on several cells: the simulator's own controls, and regions that change."""

from cellwright.testing import Sim, raises
from helpers import calls, presence

CORNER = {"cluster.first_border_x": 0, "cluster.first_border_z": 0}


def walkers(sim, count, x, z):
    probes = [sim.spawn("Probe", (x + 7 * (n % 20), 0, z + 7 * (n // 20))) for n in range(count)]
    for probe in probes:
        probe.alwaysActive = True
        probe.velocity = (0.01, 0, 0)
    return probes


def shares(sim):
    return sorted(cell.stats["entities"] for cell in sim.cluster.cells)


def test_four_cells_meet_at_the_first_borders():
    with Sim(cells=4, settings=CORNER) as sim:
        probes = [sim.spawn("Probe", (x, 0, z)) for x in (-50, 50) for z in (-50, 50)]
        sim.settle()
        assert {sim.cluster.owner_of(probe) for probe in probes} == set(sim.cluster.cells)
        assert sim.cluster.owner_of(probes[0]).region == (-float("inf"), -float("inf"), 0, 0)
        assert sim.cluster.gateways[0].region is None
        assert (sim.stats["entities"], sim.stats["ghosts"]) == (4, 12)


def test_one_cell_is_no_cluster():
    with Sim(cells=1) as sim:
        with raises(RuntimeError, "no cluster"):
            sim.cluster
    with raises(ValueError, "one process"):
        Sim(cells=1, gateways=2)
    with raises(ValueError, "from 1 to 64"):
        Sim(cells=65)


def test_borders_follow_the_load_and_a_watcher_notices_nothing():
    with Sim(cells=4, settings={"cluster.least_load": 0.0001}) as sim:
        probes = walkers(sim, 400, 1000, 1000)
        sim.step()
        assert shares(sim) == [0, 0, 0, 400]
        ann = sim.join("ann", position=(1070, 0, 1070))
        sim.settle()
        before = sim.stats["handovers"]
        sim.run(30)
        sim.cluster.check()
        assert sim.stats["handovers"] > before + 50
        assert sum(shares(sim)) == 401 and 60 < shares(sim)[0] and shares(sim)[-1] < 140
        assert all(presence(ann, probe) == ["enter"] for probe in probes)


def test_a_new_cell_takes_its_share():
    with Sim(cells=2, settings={"cluster.least_load": 0.0001}) as sim:
        walkers(sim, 400, 0, 0)
        sim.run(15)
        newcomer = sim.cluster.add("cell")
        sim.run(20)
        sim.cluster.check()
        assert 90 < newcomer.stats["entities"] < 180


def test_every_cell_can_be_replaced_with_no_disconnect():
    with Sim(cells=2, settings=CORNER, latency=0.05, loss=0.1) as sim:
        sim.cluster.set_links(latency=0.02, loss=0.1)
        probes = [sim.spawn("Probe", (x, 0, 0), hp=x) for x in (-40, 40)]
        ann = sim.join("ann", position=(-20, 0, 0))
        sim.settle()
        number = 0
        for old in sim.cluster.cells:
            sim.cluster.add("cell")
            old.drain()
            for _ in range(40):
                ann.call(ann.player.id, "note", number)
                while not sim.cluster.owner_of(ann.id):  # a lost frame has it between two cells
                    sim.step()
                ann.player.client.count(number)
                number += 1
                sim.step()
            assert not old.is_running
        sim.settle()
        sim.cluster.check()
        assert ann.reason is None
        assert [entry[2] for entry in ann.player.logged("note")] == list(range(number))
        assert calls(ann, ann.player, "count") == list(range(number))
        assert [ann.active[probe.id]["hp"] for probe in probes] == [-40, 40]
        assert all(presence(ann, probe) == ["enter"] for probe in probes)


def test_a_pause_within_the_lease_loses_no_timer_and_no_member():
    with Sim(cells=4, settings=CORNER) as sim:
        probe = sim.spawn("Probe", (50, 0, 50))
        probe.addTimer(0.3)
        cell = sim.cluster.owner_of(probe)
        cell.pause(0.6)
        sim.run(0.6)
        assert not probe.logged("onTimer")
        sim.run(3)
        assert len(probe.logged("onTimer")) == 1 and cell.is_running


def test_one_seed_gives_one_run_on_bad_links():
    def run(seed):
        with Sim(seed=seed, cells=4, settings=CORNER) as sim:
            sim.cluster.set_links(latency=0.03, jitter=0.05, loss=0.3, duplicate=0.1)
            ann = sim.join("ann", position=(-15, 0, -15))
            for probe in walkers(sim, 40, -30, -30):
                probe.velocity = (8, 0, 8)
            sim.run(6)
            return ann.events, ann.bytes_received, sim.stats

    assert run(1) == run(1) != run(2)
