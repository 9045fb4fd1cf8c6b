"""Entering, leaving and the cache, as clients see them."""

import itertools

from cellwright.testing import Sim
from helpers import BAD_LINK, FAR, cost_of, events, near, presence, script_log

ORIGIN = (0, 0, 0)


def test_an_entity_enters_at_the_radius_and_leaves_beyond_the_margin():
    with Sim(settings={"interest.radius": 500}) as sim:
        rock = sim.spawn("Rock", ORIGIN)
        ann = sim.join("ann", position=(300.01, 0, 400))
        for x, z, is_active in [(300.01, 400, 0), (300, 400, 1), (303, 404, 1), (303.01, 404, 0)]:
            ann.player.position = (x, 77, z)
            sim.settle()
            assert (rock.id in ann.active) == is_active
        ann.player.setAoIRadius(600, 0)
        sim.settle()
        assert presence(ann, rock) == ["enter", "leave", "enter"]


def test_F1_walking_away_gives_each_one_leave_in_every_direction():
    with Sim(**BAD_LINK) as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        for x, z in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
            for point in ((120 * x, 0, 120 * z), ORIGIN):
                sim.settle()
                ann.player.moveToPoint(point, 20)
                sim.run(6)
        sim.settle()
        expected = ["enter"] + ["leave", "enter"] * 4
        assert presence(ann, bob.player) == presence(bob, ann.player) == expected


def test_F3_more_entities_than_a_packet_holds_all_enter_once():
    with Sim(settings={"net.bytes_per_second": 5000}, **BAD_LINK) as sim:
        probes = [sim.spawn("Probe", (i % 20, 0, i // 20), hp=i) for i in range(300)]
        ann = sim.join("ann", scripts=False)
        sim.settle()
        sim.run(5)
        active = ann.active
        assert all(active[probe.id]["hp"] == probe.hp for probe in probes)
        assert all(presence(ann, probe) == ["enter"] for probe in probes)
        assert sim.stats["deferred"] > 0


def test_F4_leaving_and_returning_within_a_tick_or_out_of_order_leaves_one_current_copy():
    with Sim() as sim:
        probe = sim.spawn("Probe", (1, 0, 0))
        ann = sim.join("ann")
        sim.settle()
        probe.position = FAR
        probe.position = (2, 0, 0)
        sim.settle()

        ann.link.hold()
        probe.position = FAR
        sim.step()
        probe.position, probe.hp = (3, 0, 0), 5
        sim.step()
        ann.link.release(reverse=True)
        sim.settle()
        assert presence(ann, probe) == ["enter"] and probe.id not in ann.cached
        assert (ann.active[probe.id]["position"], ann.active[probe.id]["hp"]) == ((3, 0, 0), 5)


def test_F5_every_return_brings_current_values_to_the_same_script_object():
    with Sim(**BAD_LINK) as sim:
        probe = sim.spawn("Probe", (1, 0, 0))
        ann = sim.join("ann")
        sim.settle()
        for round in range(10):
            probe.position = FAR
            sim.settle()
            assert probe.id in ann.cached and probe.id not in ann.active
            probe.hp = round
            probe.tiles.append(round)
            probe.position = (1, 0, 0)
            sim.settle()
            assert script_log(ann, probe, "onEnterWorld")[-1][1:] == (round, "", probe.tiles)
            probe.phase = round + 1
            sim.settle()
            assert ann.active[probe.id]["phase"] == round + 1
        assert presence(ann, probe) == ["enter"] + ["leave", "enter"] * 10
        assert script_log(ann, probe, "__init__", "set_hp") == [("__init__", 100)]


def test_a_return_costs_only_what_changed():
    with Sim() as sim:
        probe = sim.spawn("Probe", FAR, blob=bytes(range(256)) * 3)
        ann = sim.join("ann")
        first = cost_of(sim, ann, lambda: setattr(probe, "position", ORIGIN))
        probe.position = FAR
        sim.settle()
        probe.hp = 1
        again = cost_of(sim, ann, lambda: setattr(probe, "position", ORIGIN))
        assert first > 768 and again < first / 10
        assert ann.active[probe.id]["blob"] == probe.blob


def test_the_cache_is_bounded_by_count_and_age():
    with Sim(settings={"interest.cache_entities": 3, "interest.cache_seconds": 10}) as sim:
        probes = [sim.spawn("Probe", ORIGIN, hp=i) for i in range(5)]
        ann = sim.join("ann")
        for probe in probes:
            sim.settle()
            probe.position = FAR
        sim.settle()
        assert set(ann.cached) == {probe.id for probe in probes[2:]}
        sim.run(11)
        assert ann.cached == {}
        probes[0].position = ORIGIN
        sim.settle()
        assert ann.active[probes[0].id]["hp"] == 0


def test_destroying_clears_the_cache_too():
    with Sim(**BAD_LINK) as sim:
        probe = sim.spawn("Probe", ORIGIN)
        ann = sim.join("ann")
        sim.settle()
        probe.position = FAR
        sim.settle()
        probe.destroy()
        sim.settle()
        assert ann.cached == {} and presence(ann, probe) == ["enter", "leave"]


def test_F8_a_new_entity_in_an_old_slot_and_alias_inherits_nothing():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        old = sim.spawn("Probe", ORIGIN, label="old", tiles=[1])
        for round in range(10):
            sim.settle()
            old.hp = round
            sim.step()
            old.destroy()
            new = sim.spawn("Probe", ORIGIN)
            sim.settle()
            assert presence(ann, old) == ["enter", "leave"]
            assert script_log(ann, new, "onEnterWorld", "set_hp") == [("onEnterWorld", 100, "", [])]
            old = new


def test_F10_a_new_viewer_gets_what_changed_while_nobody_watched():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN)
        ann = sim.join("ann")
        sim.settle()
        ann.player.position = FAR
        sim.settle()
        probe.hp, probe.position = 3, (5, 0, 5)
        bob = sim.join("bob")
        sim.settle()
        assert (bob.active[probe.id]["hp"], bob.active[probe.id]["position"]) == (3, (5, 0, 5))


def test_a_server_only_type_reaches_no_client():
    with Sim() as sim:
        spawner = sim.spawn("Spawner", ORIGIN, alwaysRelevant=True, appealRadius=50)
        ann = sim.join("ann")
        ann.player.addToManualAoI(spawner)
        sim.settle()
        assert list(ann.active) == [ann.player.id]


def test_positions_keep_a_centimetre_far_from_the_origin():
    with Sim(settings={"interest.radius": 10000}) as sim:
        x, z = 999_999.37, -999_999.81
        rocks = [sim.spawn("Rock", (x - d, 1234.56, z + d)) for d in (0.01, 300, 400, 7000)]
        rocks.append(sim.spawn("Rock", (-9e6, 0, 9e6), alwaysRelevant=True))
        ann = sim.join("ann", position=(x, 0, z))
        sim.settle()
        assert all(near(ann.active[rock.id]["position"], rock.position, 0.006) for rock in rocks)


def deliveries(count):
    """Every order of every subset of the datagrams, and each full order with one repeated."""
    for size in range(count + 1):
        yield from itertools.permutations(range(count), size)
    for order in itertools.permutations(range(count)):
        yield from (order + (repeated,) for repeated in range(count))


def hold_one_datagram_for_each(sim, client, steps):
    """Returns where each step's datagram is among those held."""
    client.link.hold()
    places = []
    for step in steps:
        step()
        sim.step()
        places.append(len(client.link.held) - 1)
    assert places == list(range(len(steps)))


def test_enter_update_leave_enter_and_destroy_end_right_in_every_order():
    with Sim() as sim:
        ann = sim.join("ann", scripts=False)
        for length, ends_in in [(2, "active"), (3, "cached"), (4, "active"), (5, None)]:
            for order in deliveries(length):
                probe = sim.spawn("Probe", FAR)
                sim.settle()
                steps = [
                    lambda: setattr(probe, "position", (1, 0, 0)),
                    lambda: setattr(probe, "hp", 7),
                    lambda: setattr(probe, "position", FAR),
                    lambda: setattr(probe, "position", (2, 0, 0)),
                    probe.destroy,
                ]
                hold_one_datagram_for_each(sim, ann, steps[:length])
                ann.link.release(order=order)
                if length - 1 in order:
                    assert (probe.id in ann.active) == (ends_in == "active"), order
                sim.settle()

                if ends_in == "active":
                    assert ann.active[probe.id]["hp"] == 7, order
                    assert ann.active[probe.id]["position"] == probe.position, order
                assert (probe.id in ann.active) == (ends_in == "active"), order
                assert probe.id not in ann.cached or ends_in == "cached", order
                seen = presence(ann, probe)
                assert seen == ["enter", "leave"] * (len(seen) // 2) + ["enter"] * (len(seen) % 2)
                assert len(seen) % 2 == (ends_in == "active"), order
                if not probe.isDestroyed:
                    probe.destroy()
                ann.events.clear()


def test_F18_a_leave_that_overtakes_its_enter_only_fills_the_cache():
    with Sim() as sim:
        ann = sim.join("ann")
        probe, other = sim.spawn("Probe", FAR), sim.spawn("Probe", ORIGIN)
        sim.settle()
        ann.link.hold()
        probe.position = ORIGIN
        sim.step()
        probe.hp = other.hp = 7
        sim.step()
        probe.position = FAR
        sim.step()
        ann.link.release(reverse=True)
        assert ann.cached[probe.id]["hp"] == ann.active[other.id]["hp"] == 7
        assert events(ann, probe, "enter", "leave", "set") == []
