"""Dead reckoning, interpolation, players' own moves and vehicles."""

import math
import random

import cellwright
from cellwright.testing import Sim, raises
from helpers import BAD_LINK, FAR, near

ORIGIN = (0, 0, 0)


def shown(client, entity):
    return client.eval(f"cellwright.entities[{entity.id}].position")


def test_a_straight_walk_needs_no_records_and_a_curve_stays_within_the_tolerance():
    with Sim() as sim:
        walker = sim.spawn("Rock", ORIGIN, velocity=(3.333, 0, -1.234))
        ann = sim.join("ann", scripts=False)
        ann.player.setAoIRadius(500)
        sim.settle()
        records = sim.stats["records"] - sim.stats["checksums"]
        sim.run(15)
        assert sim.stats["records"] - sim.stats["checksums"] == records
        for _ in range(100):
            walker.acceleration = [random.uniform(-5, 5) for _ in range(3)]
            sim.step()
            assert near(ann.active[walker.id]["position"], walker.position, 0.11)


def test_an_entity_moved_by_assignment_is_dead_reckoned_and_stops_exactly():
    with Sim() as sim:
        rock = sim.spawn("Rock", ORIGIN)
        ann = sim.join("ann", scripts=False)
        sim.settle()
        records = sim.stats["records"] - sim.stats["checksums"]
        for _ in range(50):
            rock.position += (0.5, 0, 0)
            sim.step()
            assert near(ann.active[rock.id]["position"], rock.position, 0.11)
        sim.settle()
        assert near(ann.active[rock.id]["position"], (25, 0, 0))
        assert sim.stats["records"] - sim.stats["checksums"] - records == 3


def test_directions_arrive():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN, (0.1, -0.2, 3))
        ann = sim.join("ann")
        for direction in [(0.1, -0.2, 3), (0, 0, -1), (0, 0, -1.01), (0, 0, 0.003)]:
            probe.direction = direction
            sim.settle()
            sim.run(1)
            assert near(ann.eval(f"cellwright.entities[{probe.id}].direction"), direction, 2e-4)


def test_shown_positions_advance_evenly_over_a_jittery_link():
    with Sim(latency=0.05, jitter=0.15, loss=0.05) as sim:
        walker = sim.spawn("Rock", (-90, 0, 0), velocity=(5, 0, 0))
        ann = sim.join("ann")
        sim.run(10)
        steps = []
        for _ in range(100):
            before = shown(ann, walker).x
            sim.step()
            steps.append(shown(ann, walker).x - before)
        assert 0.4 < min(steps) and max(steps) < 0.6
        assert 0 < walker.position.x - shown(ann, walker).x < 3


def test_the_clock_follows_the_servers_and_the_delay_follows_the_jitter():
    with Sim(latency=0.05) as sim:
        sim.spawn("Rock", ORIGIN, velocity=(0.1, 0, 0))
        ann = sim.join("ann")
        delays = []
        for ann.link.jitter in (0, 0.3, 0):
            sim.run(40)
            delays.append(ann.stats["interpolation_delay_ms"])
            assert abs(ann.eval("cellwright.serverTime()") - cellwright.time()) < 0.3
        assert delays[0] + 100 < delays[1] > delays[2] + 100


def test_a_teleport_does_not_glide_and_an_assignment_does():
    with Sim(latency=0.03) as sim:
        teleported, assigned = sim.spawn("Rock", ORIGIN), sim.spawn("Rock", ORIGIN)
        ann = sim.join("ann")
        sim.run(3)
        teleported.teleport(None, (50, 0, 0))
        assigned.position = (50, 0, 0)
        seen = {teleported: set(), assigned: set()}
        for _ in range(10):
            sim.step()
            for entity, places in seen.items():
                places.add(shown(ann, entity).x)
        assert seen[teleported] == {0, 50}
        assert seen[assigned] > {0, 50}


def test_a_player_walks_by_sending_its_position_and_is_never_corrected():
    with Sim(latency=0.1, jitter=0.05, loss=0.2, reorder=0.2) as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        sim.settle()
        for step in range(1, 91):
            ann.move((step * 0.99, 0, 0))
            sim.step()
        sim.settle()
        assert near(ann.player.position, (89.1, 0, 0))
        assert near(bob.active[ann.player.id]["position"], (89.1, 0, 0))
        assert sim.stats["moves_refused"] == ann.stats["corrections"] == 0


def test_F2_a_move_beyond_the_top_speed_is_refused_and_corrected():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        ann.move((1, 0, 0))
        sim.settle()
        sim.run(60)
        ann.move((50, 0, 0))
        assert ann.active[ann.player.id]["position"] == (50, 0, 0)
        sim.settle()
        assert ann.player.position == ann.active[ann.player.id]["position"] == (1, 0, 0)

        ann.player.topSpeed = 0
        ann.move(FAR)
        sim.settle()
        assert ann.player.position == FAR


def test_small_moves_cannot_add_up_to_more_than_the_top_speed():
    with Sim() as sim:
        ann = sim.join("ann")
        for _ in range(100):
            ann.move(ann.player.position + (3, 0, 0))
            sim.step()
        assert 50 < ann.player.position.x <= 10.5 * (10 + 1.5)


def test_a_move_that_crosses_the_servers_own_is_void():
    with Sim(latency=0.2) as sim:
        ann = sim.join("ann")
        ann.move((1, 0, 0))
        sim.step()
        ann.player.teleport(None, (5, 0, 5))
        sim.settle()
        assert ann.player.position == ann.active[ann.player.id]["position"] == (5, 0, 5)


def test_a_rider_moves_and_turns_with_its_vehicle_without_records_of_its_own():
    with Sim() as sim:
        ship, rider = sim.spawn("Rock", ORIGIN), sim.spawn("Rock", (0, 1, 10))
        rider.boardVehicle(ship)
        ann = sim.join("ann")
        sim.settle()
        sim.settle()
        records = sim.stats["records"] - sim.stats["checksums"]
        ship.position, ship.yaw = (20, 0, 0), math.pi / 2
        assert near(rider.position, (30, 1, 0)) and near(rider.localPosition, (0, 1, 10))
        sim.run(2)
        assert near(ann.active[rider.id]["position"], (30, 1, 0))
        assert ann.eval(f"cellwright.entities[{rider.id}].vehicle.id") == ship.id
        assert sim.stats["records"] - sim.stats["checksums"] == records + 1
        with raises(ValueError, "ride itself"):
            ship.boardVehicle(rider)


def test_a_rider_is_in_the_right_place_whichever_of_the_two_is_in_view():
    for seed in range(5):
        with Sim(seed=seed, **BAD_LINK) as sim:
            ship = sim.spawn("Rock", (300, 0, 0), alwaysActive=True)
            front, back = sim.spawn("Rock", (260, 0, 0)), sim.spawn("Rock", (340, 0, 0))
            for rider in (front, back):
                rider.boardVehicle(ship)
            ann = sim.join("ann", scripts=False)
            ship.velocity = (-20, 0, 0)
            seen = set()
            for _ in range(300):
                sim.step()
                for rider in (front, back):
                    if rider.id in ann.active:
                        seen.add((rider.id, ship.id in ann.active))
                        assert near(ann.active[rider.id]["position"], rider.position, 35)
            assert len(seen) == 4


def test_riders_stay_put_when_their_vehicle_is_destroyed_and_go_when_it_teleports():
    with Sim(**BAD_LINK) as sim:
        ship = sim.spawn("Rock", (5, 0, 0))
        ann = sim.join("ann")
        ann.player.boardVehicle(ship)
        ship.teleport(cellwright.createSpace(), FAR)
        sim.settle()
        assert ann.player.spaceID == ship.spaceID and ann.player.vehicle is ship
        ship.destroy()
        sim.settle()
        assert ann.player.vehicle is None
        assert ann.player.position == ann.active[ann.player.id]["position"] == (895, 0, 0)


def test_a_player_walks_on_a_vehicle_that_is_faster_than_it_may_move():
    with Sim(latency=0.15) as sim:
        train = sim.spawn("Rock", ORIGIN, velocity=(40, 0, 0))
        ann = sim.join("ann")
        ann.player.position = train.position
        ann.player.boardVehicle(train)
        sim.run(3)
        for _ in range(20):
            ann.eval("setattr(p := cellwright.player(), 'position', p.position + (0, 0, 0.5))")
            sim.step()
        sim.settle()
        assert near(ann.player.localPosition, (0, 0, 10)) and sim.stats["moves_refused"] == 0


def test_a_player_that_has_walked_still_follows_a_vehicle_that_it_cannot_see():
    for walks_again in (False, True):
        with Sim(**BAD_LINK) as sim:
            ship = sim.spawn("Rock", ORIGIN)
            ann = sim.join("ann")
            ann.player.boardVehicle(ship)
            sim.settle()
            sim.settle()
            ann.move((1, 0, 0))
            sim.settle()
            ship.hideFrom(ann.player)
            sim.settle()
            if walks_again:
                ann.move((1, 0, 1))
                sim.settle()
            ship.position = (30, 0, 0)
            sim.settle()
            assert near(ann.active[ann.player.id]["position"], (31, 0, walks_again))


def test_a_long_straight_walk_is_corrected_before_rounding_adds_up_to_the_tolerance():
    with Sim(settings={"interest.radius": 2000, "movement.tolerance": 0.02}) as sim:
        walkers = [sim.spawn("Rock", ORIGIN, velocity=(1 + i / 2000, 0, 0)) for i in range(8)]
        ann = sim.join("ann", scripts=False)
        for tick in range(600):
            if tick % 97 == 96:
                walkers[tick % 8].position += (0, 0, 0.5)
            sim.step()
            for walker in walkers:
                assert near(ann.active[walker.id]["position"], walker.position, 0.03)


def test_a_walker_that_arrives_or_is_stopped_is_not_extrapolated():
    with Sim() as sim:
        stopped, arriving = (sim.spawn("Rock", ORIGIN, velocity=(2, 0, 0)) for _ in range(2))
        arriving.moveToPoint((0, 0, 6), 2)
        ann = sim.join("ann", scripts=False)
        for tick in range(50):
            if tick == 25:
                stopped.velocity = (0, 0, 0)
            sim.step()
            for walker in (stopped, arriving):
                assert near(ann.active[walker.id]["position"], walker.position, 0.02)
