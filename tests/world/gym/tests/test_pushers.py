import math

from cellwright.testing import Sim
from helpers import awake, near, pusher, thing, walker


def test_a_lift_carries_its_riders_up_and_down():
    with awake() as sim:
        lift, ann = pusher("lift"), walker(42, 0, y=1.3)
        item = thing((41, 1, 1), moveType="toss")
        sim.run(0.5)
        for height, speed in ((5, 4), (0, 20)):
            lift.physics.moveTo((42, 0.25 + height, 0), speed)
            while lift.physics.isMoving:
                sim.step()
                assert ann.physics.groundEntity is lift
            assert lift.position == (42, 0.25 + height, 0) and lift.velocity == (0, 0, 0)
            near(ann.position, (42, 1.25 + height, 0))
            near(item.position, (41, 0.5 + height, 1))
        assert len(lift.told("reached")) == 2 and not lift.told("blocked")


def test_a_blocked_team_stays_put_shows_no_velocity_and_then_goes_on():
    with awake() as sim:
        lift, door, ann = pusher("lift"), pusher("right"), walker(42, 0, y=1.3)
        lift.physics.team = door
        assert lift.physics.team is door.physics.team is door
        sim.run(0.5)
        for part in (lift, door):
            part.physics.moveTo(part.position + (0, 7, 0), 5)
        sim.run(1.5)
        assert lift.position.y == 5.75 and door.position.y == 7.5
        assert lift.velocity == door.velocity == (0, 0, 0) and lift.physics.isMoving
        assert lift.told("blocked") == [(ann,)] * 4 and not door.told("blocked")
        near(ann.position, (42, 6.75, 0))
        ann.destroy()
        sim.run(0.3)
        assert lift.told("reached") and door.told("reached")


def test_a_fast_thin_door_shoves_a_walker_but_not_through_a_wall():
    with awake() as sim:
        door, ann = pusher("left"), walker(13, 0)
        item = thing((12, 0.1, 1), moveType="toss", mins=(-0.1,) * 3, maxs=(0.1,) * 3)
        door.physics.moveTo(door.position + (30, 0, 0), 40)
        sim.run(1)
        assert door.position.x < ann.position.x < 19.51 and item.position.x > door.position.x
        assert door.told("blocked")[0] == (ann,)
        door.physics.stop()
        door.heard.clear()
        sim.step()
        assert not door.physics.isMoving and not door.heard


def test_a_turning_pusher_turns_its_riders_and_sweeps_others_aside():
    with awake() as sim:
        table, ann, bob = pusher("table"), walker(4, -50, y=1.3), walker(2, -53)
        sim.run(0.5)
        table.physics.angularVelocity = (0, 0, math.pi / 4)
        sim.run(2)
        near(ann.position, (0, 1.25, -54))
        assert abs(ann.yaw - math.pi / 2) < 1e-3 and ann.physics.groundEntity is table
        assert bob.position.x < -1.4 and not table.told("blocked")


def test_a_large_pusher_runs_while_any_part_of_it_is_near_a_player():
    with Sim(cells=1) as sim:  # a player on another cell wakes it only near its origin
        bridge = pusher("bridge")
        stone = thing((500, 50, 0), moveType="toss")
        ann = sim.join("ann", (-150, 0.75, 80))
        bridge.physics.moveTo(bridge.position + (0, 100, 0), 1)
        sim.run(1)
        assert bridge.position.y == 10.5
        ann.player.position = (0, 0.75, 80)
        sim.run(1)
        assert bridge.position.y > 11 and stone.position.y == 50
        ann.player.position = (-150, 0.75, 80)
        sim.step()
        height = bridge.position.y
        sim.run(1)
        assert bridge.position.y == height
        stone.alwaysActive = True
        sim.step()
        assert stone.position.y < 50
