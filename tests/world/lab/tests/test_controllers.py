import math

import cellwright
from cellwright.testing import Sim, raises


def hunt(sim, **options):
    hunter, quarry = sim.spawn("Probe", (0, 0, 0)), sim.spawn("Probe", (10, 0, 0))
    hunter.alwaysActive = quarry.alwaysActive = True
    return hunter, quarry, hunter.moveToEntity(quarry.id, 5, **options)


def test_it_catches_an_entity_that_moves():
    with Sim() as sim:
        hunter, quarry, goal = hunt(sim, stopDistance=1)
        quarry.moveToPoint((10, 0, 8), 4)
        sim.run(6)
        assert abs(hunter.position.distTo((10, 0, 8)) - 1) < 1e-6
        assert not hunter.cancel(goal)


def test_an_offset_turns_with_the_quarry():
    with Sim() as sim:
        hunter, quarry, _ = hunt(sim, offset=(0, 0, -2))
        quarry.yaw = math.pi / 2
        sim.run(6)
        assert hunter.position.distTo((8, 0, 0)) < 1e-5


def test_it_stops_when_the_quarry_goes():
    for go in (lambda it: it.destroy(),
               lambda it: it.teleport(cellwright.createSpace(), (10, 0, 0))):
        with Sim() as sim:
            hunter, quarry, goal = hunt(sim)
            sim.run(1)
            go(quarry)
            sim.run(2)
            assert hunter.position.distTo((5, 0, 0)) < 1e-6 and not hunter.cancel(goal)
            for bad in hunter, quarry.id, -1:
                with raises(ValueError):
                    hunter.moveToEntity(bad, 1)


def test_top_speed_y_limits_only_a_client_that_climbs():
    with Sim() as sim:
        ann = sim.join("ann", position=(0, 0, 0))
        ann.player.topSpeed, ann.player.topSpeedY = 0, 2
        for wanted, got in ((90, 1, 0), (90, 1, 0)), ((90, 50, 0), (90, 1, 0)):
            sim.run(2)
            ann.eval(f"setattr(cellwright.player(), 'position', {wanted})")
            sim.run(1)
            assert tuple(ann.player.position) == got
