"""What a busy server saves: tables of restless entities, datagrams, and distant updates."""

import math
import random

from cellwright.testing import Sim, raises
from helpers import FAR, THRIFTY, calls, error, near, presence


def ring(sim, count, radius, type="Rock"):
    angles = [math.tau * i / count for i in range(count)]
    return [sim.spawn(type, (radius * math.sin(a), 0, radius * math.cos(a))) for a in angles]


def swerve(sim, entities, ticks=1):
    for _ in range(ticks):
        for entity in entities:
            yaw = entity.direction[2] + random.choice((-1, 1)) * random.uniform(1, 2.5)
            entity.direction = (0, 0, math.remainder(yaw, math.tau))
            entity.velocity = (5 * math.sin(yaw), 0, 5 * math.cos(yaw))
        sim.step()


def test_restless_entities_cost_under_six_bytes_each_and_come_to_rest_exactly():
    with Sim() as sim:
        rocks = ring(sim, 100, 60)
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        swerve(sim, rocks, 10)
        before, rows = ann.bytes_received, sim.stats["table_rows"]
        for _ in range(20):
            swerve(sim, rocks)
            assert error(ann, rocks) < 0.05
        assert sim.stats["table_rows"] - rows == 20 * 100
        assert ann.bytes_received - before < 20 * 100 * 6
        for rock in rocks:
            rock.velocity = (0, 0, 0)
        sim.settle()
        assert error(ann, rocks) < 0.011


def test_a_few_restless_entities_need_no_table():
    with Sim() as sim:
        rocks = ring(sim, 5, 60)
        sim.join("ann", (0, 0, 0), scripts=False)
        swerve(sim, rocks, 20)
        assert sim.stats["table_rows"] == 0


def test_the_next_table_repairs_a_loss_and_an_overtaken_one_changes_nothing():
    with Sim() as sim:
        rocks = ring(sim, 30, 60)
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        swerve(sim, rocks, 10)
        ann.link.hold()
        swerve(sim, rocks, 3)
        assert error(ann, rocks) > 0.5
        ann.link.release(reverse=True)
        swerve(sim, rocks)
        assert error(ann, rocks) < 0.05 and sim.stats["table_rows"]


def test_a_late_table_moves_nothing_that_has_since_taken_an_alias():
    with Sim(settings={"interest.cache_entities": 0}) as sim:
        rocks = ring(sim, 30, 60)
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        swerve(sim, rocks, 10)
        ann.link.hold()
        swerve(sim, rocks)
        for rock in rocks:
            rock.position = FAR
        statues = ring(sim, 30, 5, "Statue")
        sim.step(3)
        ann.link.release(reverse=True)
        sim.settle()
        assert error(ann, statues) < 0.011 and not any(rock.id in ann.active for rock in rocks)


def packets_of_a_walk(settings, loss=0):
    """Acknowledgements for 100 ticks of changes, and heartbeats for 100 of a straight walk."""
    with Sim(settings=settings, loss=loss) as sim:
        probe = sim.spawn("Probe", (-50, 0, 5), velocity=(1, 0, 0))
        sim.join("ann", (0, 0, 0), scripts=False)

        def count(counter, change):
            before = sim.stats[counter]
            for _ in range(100):
                probe.hp += change
                sim.step()
            return sim.stats[counter] - before

        count("datagrams_received", 1)  # for the server to learn what the link is like
        return count("datagrams_received", 1), count("datagrams_sent", 0)


def test_a_thrifty_server_needs_fewer_acknowledgements_and_heartbeats():
    acknowledgements, heartbeats = packets_of_a_walk({})
    assert acknowledgements >= 95 and heartbeats >= 95
    acknowledgements, heartbeats = packets_of_a_walk(THRIFTY)
    assert acknowledgements <= 30 and heartbeats <= 55


def test_a_lossy_link_is_spared_nothing():
    assert packets_of_a_walk(THRIFTY, loss=0.3)[1] >= 95


def test_a_thrifty_server_hears_of_a_loss_with_the_next_packet():
    with Sim(settings=THRIFTY) as sim:
        probe, other = ring(sim, 2, 10, "Probe")
        ann = sim.join("ann", (0, 0, 0), scripts=False)

        def chatter(ticks):
            for _ in range(ticks):
                other.hp += 1
                sim.step()

        for phase in range(5):
            chatter(40 + phase)
            probe.hp, ann.link.loss = phase + 1, 1
            sim.step()
            ann.link.loss = 0
            chatter(3)
            assert ann.active[probe.id]["hp"] == phase + 1


def test_shown_positions_advance_evenly_between_a_thrifty_servers_heartbeats():
    with Sim(settings=THRIFTY, latency=0.03) as sim:
        probe = sim.spawn("Probe", (-50, 0, 5), velocity=(5, 0, 0))
        ann = sim.join("ann", (0, 0, 0))
        for _ in range(40):
            probe.hp += 1
            sim.step()
        shown = []
        for _ in range(50):
            sim.step()
            shown.append(ann.eval(f"cellwright.entities[{probe.id}].position.x"))
        assert all(abs(b - a - 0.5) < 0.05 for a, b in zip(shown, shown[1:]))


def test_an_overloaded_server_puts_off_only_what_is_distant():
    with Sim(settings={"interest.radius": 100}) as sim:
        close, distant = sim.spawn("Probe", (20, 0, 0)), sim.spawn("Probe", (30, 0, 0))
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        sim.settle()
        for level, period in ((1, 2), (3, 8), (0, 1)):
            sim.overload(level)
            heard = set()
            for _ in range(32):
                close.hp = distant.hp = close.hp + 1
                sim.step()
                assert ann.active[close.id]["hp"] == close.hp
                assert close.hp - ann.active[distant.id]["hp"] < period + 1
                heard.add(ann.active[distant.id]["hp"])
            assert len(heard) - 32 // period in (0, 1)
            assert sim.stats["overload_level"] == level
        assert sim.stats["postponed"] > 0 and presence(ann, distant) == ["enter"]


def test_an_overloaded_server_delays_no_call_and_no_row_that_is_near():
    with Sim(settings={"interest.radius": 200}) as sim:
        close, distant = ring(sim, 10, 10), ring(sim, 10, 120)
        probe = sim.spawn("Probe", (150, 0, 0))
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        swerve(sim, close + distant, 10)
        sim.overload(3)
        errors = []
        for number in range(16):
            probe.allClients.count(number)
            swerve(sim, close + distant)
            assert error(ann, close) < 0.05 and calls(ann, probe, "count")[-1] == number
            errors.append(error(ann, distant))
        assert sum(each < 0.05 for each in errors) == 2
        for rock in distant:
            rock.velocity = (0, 0, 0)
        sim.settle()
        assert all(near(ann.active[rock.id]["position"], rock.position) for rock in distant)


def test_there_are_four_levels_of_overload():
    with Sim() as sim:
        for level in (-1, 4):
            with raises(ValueError, "0 to 3"):
                sim.overload(level)
