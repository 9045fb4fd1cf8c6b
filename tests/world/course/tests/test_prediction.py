import math
import os
from unittest import SkipTest

import cellwright
from cellwright.testing import Sim
from course import (
    BAD_LINK,
    FRAME_SECONDS,
    STANDING,
    STILL,
    VISIBLE_MM,
    come_to_rest,
    driver,
    frames,
    mover,
    shown,
    strides,
    walk_to,
    wander,
    worst_error,
)

SAMPLES = os.path.abspath("../shared/samples/levels")


def test_the_player_answers_at_once_and_the_server_follows():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        ann.eval("cellwright.player().drive((5, 0, 0), 1.5, pitch=-0.25, jump=True)")
        sim.step()
        assert shown(ann).x > 0.03 and shown(ann).y > 1.3
        assert not ann.eval("cellwright.player().onGround")
        assert ann.player.position.x == 0
        sim.run(2)
        assert ann.eval("cellwright.player().onGround") and ann.player.physics.onGround
        assert abs(ann.player.yaw - 1.5) < 1e-3 and abs(ann.player.pitch + 0.25) < 1e-3
        assert ann.player.velocity == (5, 0, 0)


def test_stairs_slopes_walls_water_and_resting_solids_are_never_corrected():
    with Sim(near_wrap=True, **BAD_LINK) as sim:
        sim.spawn("Target", (0, STANDING, 16))
        ann = driver(sim, (0, 1, 6))
        walk_to(sim, ann, 10, 6)
        assert abs(shown(ann).y - STANDING - 2) < 0.01
        walk_to(sim, ann, 19, 6)
        walk_to(sim, ann, 15, -16)
        ann.drive((0, 4, 0))
        sim.run(1)
        assert shown(ann).y > 2.5
        walk_to(sim, ann, 0, 8)
        ann.drive((0, 0, 8))
        sim.run(2)
        assert abs(shown(ann).z - 11.5) < 0.01, "the door stops it"
        for x, z in (4, 10), (4, 19), (0, 19):
            walk_to(sim, ann, x, z)
        ann.drive((0, 0, -8))
        sim.run(2)
        assert abs(shown(ann).z - 16.7) < 0.01, "the box stops it"
        come_to_rest(sim, ann)
        assert worst_error(ann) < VISIBLE_MM
        assert sim.stats["inputs_dropped"] == sim.stats["inputs_missed"] == 0


def test_running_and_jumping_at_random_is_never_corrected():
    for seed, rate in enumerate((10, 10, 10, 7, 30, 60)):
        with Sim(seed, {"tick_rate": rate}, reorder=0.1, duplicate=0.05, **BAD_LINK) as sim:
            ann = driver(sim, (8, 3, 6))
            assert wander(sim, ann, 60, seed) > 500 / rate
            come_to_rest(sim, ann)
            assert worst_error(ann) < VISIBLE_MM


def test_the_same_check_fails_when_the_server_moves_the_player_otherwise():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        ann.drive((9, 0, 0))
        sim.step()
        ann.player.topSpeed = 8.9
        sim.run(2)
        assert VISIBLE_MM < worst_error(ann) < 100 and ann.stats["mispredictions"] > 0


def test_sample_levels_are_never_corrected():
    if not os.path.isdir(SAMPLES):
        raise SkipTest("the sample levels are absent")
    for name, game in ("quake/lq_e0m4.map", "quake"), ("quake3/q3dm6ish.bsp", "quake3"):
        with Sim(settings={"level": f"{SAMPLES}/{name}", "game": game}, **BAD_LINK) as sim:
            ann = driver(sim, cellwright.find(type="Start")[0].position + (0, 0.3, 0))
            assert wander(sim, ann, 120, 1) > 300
            come_to_rest(sim, ann)
            assert worst_error(ann) < VISIBLE_MM


def test_a_space_with_no_level_is_predicted_too():
    with Sim(settings={"level": ""}, **BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        assert wander(sim, ann, 10, 1) > 50
        come_to_rest(sim, ann)
        assert worst_error(ann) < VISIBLE_MM


def test_a_rider_is_drawn_on_its_lift_as_that_starts_rises_and_stops():
    with Sim(**BAD_LINK) as sim:
        lift = mover("lift")
        ann = driver(sim, (-5, 1, 0))
        walk_to(sim, ann, -9, 0)
        sim.run(1)
        frames(ann, lift), frames(ann, ann.player)
        lift.physics.moveTo(lift.position + (0, 3.75, 0), 2.5)
        walk_to(sim, ann, -11, 1, speed=1.5)
        sim.run(1)
        pairs = zip(frames(ann, ann.player), frames(ann, lift))
        heights = [rider[1] - floor[1] for rider, floor in pairs]
        assert max(heights) - min(heights) < VISIBLE_MM / 1000
        walk_to(sim, ann, -16, 0)
        come_to_rest(sim, ann)
        assert abs(shown(ann).y - 4 - STANDING) < 0.01
        assert worst_error(ann) < VISIBLE_MM


def test_jumping_on_a_moving_lift_is_off_by_at_most_one_tick_of_its_travel():
    for seed in range(4):
        with Sim(seed, **BAD_LINK) as sim:
            lift = mover("lift")
            ann = driver(sim, (-10, 1.2, 0))
            for rise in 20, -20:
                lift.physics.moveTo(lift.position + (0, rise, 0), 2)
                sim.run(1)
                for _ in range(7):
                    ann.drive(STILL, jump=True)
                    sim.run(1.1)
                sim.run(2.5)
            assert worst_error(ann) <= 200 and ann.stats["mispredictions"] <= 2


def test_a_rider_goes_round_with_a_turntable():
    with Sim(**BAD_LINK) as sim:
        table = mover("turntable")
        ann = driver(sim, (-11, 1.2, -13))
        table.angularVelocity = (0, 0, 1)
        sim.run(1)
        frames(ann, ann.player)
        sim.run(5)
        points = frames(ann, ann.player)
        assert all(abs(math.hypot(x + 13, z + 13) - 2) < 0.02 for x, _, z in points)
        assert all(abs(stride / FRAME_SECONDS - 2) < 0.3 for stride in strides(points))
        assert worst_error(ann) < VISIBLE_MM


def test_a_door_that_is_already_opening_is_met_where_it_will_be():
    with Sim(**BAD_LINK) as sim:
        door = mover("door")
        ann = driver(sim, (0, 1, 8))
        door.physics.moveTo(door.position + (0, 3, 0), 2)
        sim.run(0.5)
        ann.drive((0, 0, 8))
        sim.run(0.7)
        assert shown(ann).z > 12.5
        come_to_rest(sim, ann)
        assert worst_error(ann) < VISIBLE_MM


def test_the_driver_and_its_watchers_see_an_even_pace():
    with Sim(**BAD_LINK) as sim:
        ann, bob = driver(sim, (-19, 1, -5)), sim.join("bob", position=(0, 1, 3))
        sim.run(3)
        ann.drive((4, 0, 0))
        sim.run(1.5)
        frames(ann, ann.player), frames(bob, ann.player)
        sim.run(7)
        assert all(abs(s / FRAME_SECONDS - 4) < 0.01 for s in strides(frames(ann, ann.player)))
        speeds = [stride / FRAME_SECONDS for stride in strides(frames(bob, ann.player))]
        assert sum(abs(speed - 4) < 0.5 for speed in speeds) > 0.95 * len(speeds)


def test_frames_that_do_not_line_up_with_inputs_are_even_too():
    with Sim(settings={"tick_rate": 144}, **BAD_LINK) as sim:
        ann = driver(sim, (-19, 1, -5))
        ann.drive((4, 0, 0))
        sim.run(0.5)
        frames(ann, ann.player)
        sim.run(1)
        steps = strides(frames(ann, ann.player))
        assert len(steps) == 287 and all(abs(step * 288 - 4) < 0.01 for step in steps)


def test_knock_back_is_taken_in_smoothly():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        frames(ann, ann.player)
        ann.player.velocity = (6, 6, 0)
        come_to_rest(sim, ann)
        assert ann.player.position.x > 3 and worst_error(ann) > 2000
        assert max(strides(frames(ann, ann.player))) < worst_error(ann) / 1000 / 3


def test_a_teleport_snaps_and_turns_the_player():
    for seed in range(8):
        with Sim(seed, **BAD_LINK) as sim:
            ann = driver(sim, (-6, 1, -5))
            ann.drive((1, 0, 0), yaw=0.5)
            sim.run(1)
            frames(ann, ann.player)
            ann.player.teleport(None, (-6, STANDING, -1), (0, 0, 2))
            for _ in range(20):
                sim.step()
                assert abs(ann.player.yaw - 2) < 1e-3
            assert {round(z, 2) for _, _, z in frames(ann, ann.player)} == {-5, -1}
            assert abs(ann.eval("cellwright.player().yaw") - 2) < 1e-3
            come_to_rest(sim, ann)
            assert worst_error(ann) < VISIBLE_MM and ann.player.yaw == 0


def test_prediction_follows_the_player_into_another_level():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        for level in None, "levels/yard.map":
            ann.player.teleport(cellwright.createSpace(level), (0, 5, 0))
            sim.run(2)
            assert ann.eval("cellwright.player().isPredicted")
            assert abs(shown(ann).y - (STANDING if level else 5)) < 0.01
            wander(sim, ann, 3, 2)
            come_to_rest(sim, ann)
        assert worst_error(ann) < VISIBLE_MM


def test_a_thin_trigger_is_touched():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        walk_to(sim, ann, 0, -14, speed=10)
        sim.run(1)
        assert set(cellwright.find(type="Tripwire")[0].touched_by) == {ann.player}


def test_a_launcher_throws_the_player_without_a_correction():
    with Sim(**BAD_LINK) as sim:
        wire = cellwright.find(type="Tripwire")[0]
        pad = sim.spawn("Tripwire", (0, 0, 4))
        pad.physics.solid = "trigger"
        pad.physics.mins, pad.physics.maxs = (-1, 0, -1), (1, 0.2, 1)
        pad.physics.launchVelocity, wire.physics.launchVelocity = (0, 12.3, -9), (0, 10, 9.1)
        ann = driver(sim, (0, 1, 8))
        ann.drive((0, 0, -6))
        sim.run(6)
        assert ann.player.physics.isDriven and pad.touched_by and wire.touched_by
        assert max(y for _, y, _ in frames(ann, ann.player)) > 3.5
        assert worst_error(ann) < VISIBLE_MM
