from cellwright.testing import Sim


def test_a_door_opens_and_closes_by_itself():
    with Sim(seed=1, latency=0.05, loss=0.1) as sim:
        door = sim.spawn("Door", (0, 0, 2))
        ann = sim.join("ann", position=(0, 0, 0))
        sim.settle()
        assert not ann.active[door.id]["isOpen"]

        ann.call(door.id, "open")
        sim.run(1)
        sim.settle()
        assert ann.active[door.id]["isOpen"]
        assert ann.player.doorsOpened == 1

        sim.run(3)
        sim.settle()
        assert not ann.active[door.id]["isOpen"]


def test_a_door_out_of_reach_stays_shut():
    with Sim() as sim:
        door = sim.spawn("Door", (0, 0, 50))
        ann = sim.join("ann", position=(0, 0, 0))
        sim.settle()
        ann.call(door.id, "open")
        sim.run(1)
        assert not door.isOpen


def test_a_door_out_of_range_is_cached():
    with Sim() as sim:
        door = sim.spawn("Door", (10, 0, 0))
        ann = sim.join("ann", position=(0, 0, 0))
        sim.settle()
        ann.player.position = (900, 0, 0)
        sim.settle()
        assert door.id in ann.cached
