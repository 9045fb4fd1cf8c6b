"""Temporary entities."""

import cellwright
from cellwright import spawnTemporary
from cellwright.testing import Sim, raises
from support import BAD_LINK, ORIGIN, noted, of_type, presence


def test_it_enters_with_its_pose_and_properties_and_goes_without_being_cached():
    with Sim() as sim:
        ann = sim.join("ann")
        spawnTemporary("Blast", (3, 4, 5), (0, 0, 1), serial=9)
        spawnTemporary("Crate", ORIGIN)
        assert sim.stats["entities"] == 1
        sim.settle()
        [(id, blast)] = of_type(ann, "Blast").items()
        assert (tuple(blast["position"]), blast["serial"], blast["hidden"]) == ((3, 4, 5), 9, 7)
        assert abs(ann.eval(f"cellwright.entities[{id}].yaw") - 1) < 1e-3
        assert [crate["weight"] for crate in of_type(ann, "Crate").values()] == [12]
        sim.run(1.1)
        assert presence(ann, "Blast") == presence(ann, "Crate") == ["enter", "leave"]
        assert len(ann.active) == 1 and not ann.cached


def test_each_watcher_gets_each_exactly_once_over_a_bad_link():
    for seed in range(4):
        with Sim(seed, near_wrap=seed % 2 == 1, **BAD_LINK) as sim:
            watchers = [sim.join("ann"), sim.join("bob")]
            for serial in range(1500):
                spawnTemporary("Blast", (serial % 50, 0, 0), serial=serial)
                if serial % 10 == 0:
                    sim.step()
            sim.settle()
            sim.run(2)
            for client in watchers:
                assert sorted(noted(client, "blasts")) == list(range(1500))


def test_only_those_who_have_it_in_view_on_that_tick_get_it():
    with Sim() as sim:
        near, edge = sim.join("near", (0, 0, 0)), sim.join("edge", (-60, 0, 80))
        far, blind = sim.join("far", (61, 0, 80)), sim.join("blind")
        away = sim.join("away")
        blind.player.visibleLayers = 2
        space = cellwright.createSpace()
        away.player.teleport(space, ORIGIN)
        spawnTemporary("Blast", (1, 0, 0), serial=1)
        spawnTemporary("Blast", ORIGIN, serial=2)
        spawnTemporary("Blast", ORIGIN, space=space, serial=3)
        spawnTemporary("Blast", ORIGIN, serial=4, layers=2)
        spawnTemporary("Blast", (-1, 0, 0), serial=5)
        sim.step()
        far.player.teleport(1, ORIGIN)
        late = sim.join("late")
        sim.settle()
        got = [noted(client, "blasts") for client in (near, edge, far, blind, away, late)]
        assert got == [[1, 2, 5], [2, 5], [1], [4], [3], []], got


def test_one_from_the_old_space_never_shows_in_the_new_one():
    with Sim() as sim:
        ann = sim.join("ann")
        space = cellwright.createSpace()
        ann.link.hold()
        spawnTemporary("Blast", ORIGIN, serial=1)
        sim.step()
        ann.player.teleport(space, ORIGIN)
        sim.step()
        spawnTemporary("Blast", ORIGIN, space=space, serial=2)
        sim.step()
        ann.link.release(reverse=True)
        sim.settle()
        assert noted(ann, "blasts") == [2] and len(of_type(ann, "Blast")) == 1


def test_its_time_starts_when_it_has_loaded_and_its_script_may_change_it():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.pause_loading()
        spawnTemporary("Blast", ORIGIN, serial=1, sound="blast.txt")
        spawnTemporary("Blast", ORIGIN, serial=-5)
        sim.run(3)
        ann.pause_loading(False)
        sim.run(0.5)
        assert sorted(each["serial"] for each in of_type(ann, "Blast").values()) == [-5, 1]
        sim.run(2)
        assert not of_type(ann, "Blast")


def test_distance_ends_it_only_once_it_has_no_lifetime():
    with Sim() as sim:
        ann = sim.join("ann")
        spawnTemporary("Blast", ORIGIN, serial=-60)
        sim.step()
        ann.player.teleport(1, (900, 0, 0))
        sim.run(2)
        [id] = of_type(ann, "Blast")
        ann.eval(f"setattr(cellwright.entities[{id}], 'lifetime', None)")
        sim.run(0.2)
        assert id not in ann.active


def test_the_server_gives_up_on_a_silent_client():
    with Sim(settings={"net.timeout_seconds": 60}) as sim:
        ann = sim.join("ann")
        sim.settle()
        ann.link.loss = 1
        spawnTemporary("Blast", ORIGIN, serial=1)
        sim.run(9.5)
        assert sim.stats["temporaries_given_up"] == 0
        sim.run(1)
        assert sim.stats["temporaries_given_up"] == 1
        for _ in range(16384 + 5):
            spawnTemporary("Blast", ORIGIN)
        sim.step()
        assert sim.stats["temporaries_given_up"] == 6
        sim.run(11)
        ann.link.loss = 0
        spawnTemporary("Blast", ORIGIN, serial=2)
        sim.settle()
        assert noted(ann, "blasts") == [2]


def test_a_flood_leaves_room_for_lasting_entities():
    with Sim(settings={"net.bytes_per_second": 4000}) as sim:
        ann = sim.join("ann", scripts=False)
        for _ in range(5000):
            spawnTemporary("Blast", ORIGIN)
        crate = sim.spawn("Crate", (90, 0, 0))
        sim.step(3)
        assert crate.id in ann.active and 0 < len(of_type(ann, "Blast")) < 5000


def test_wrong_calls():
    with Sim():
        with raises(cellwright.SpawnError, "Ledger is server-only"):
            spawnTemporary("Ledger", ORIGIN)
        with raises(TypeError, "no property 'secret' that other clients see"):
            spawnTemporary("Crate", ORIGIN, secret=1)
        with raises(TypeError, "serial"):
            spawnTemporary("Blast", ORIGIN, serial="x")
        with raises(ValueError, "there is no space 9"):
            spawnTemporary("Blast", ORIGIN, space=9)
