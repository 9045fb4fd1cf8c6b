"""Players whose clients send positions."""

from cellwright.testing import Sim
from helpers import near, pusher, thing, touched


def seen(client):
    return client.active[client.player.id]["position"]


def test_the_server_moves_a_player_until_its_client_does_and_after_it_stops():
    with Sim() as sim:
        ann = sim.join("ann", (0, 5, 60))
        sim.run(1)
        near(seen(ann), (0, 0.75, 60))
        for i in range(10):
            ann.move((i / 10, 1.5, 60))
            sim.step()
        assert ann.player.position.y == 1.5 and not ann.player.physics.onGround
        sim.run(2)
        near(seen(ann), (0.9, 0.75, 60))
        ann.move((1.5, 0.75, 60))
        sim.run(2)
        near(ann.player.position, (1.5, 0.75, 60))
        assert sim.stats["moves_refused"] == 0 and ann.stats["corrections"] == 1


def test_a_knock_back_overrules_the_client_which_may_take_over_in_mid_air():
    with Sim() as sim:
        ann = sim.join("ann", (0, 0.75, 60))
        ann.move((0.5, 0.75, 60))
        sim.step(2)
        ann.player.velocity = (0, 20, 0)
        sim.run(0.8)
        near(seen(ann), (0.5, 8.75, 60), 0.2)
        ann.move((1, 8.5, 60))
        sim.step(3)
        assert ann.player.position == (1, 8.5, 60) and sim.stats["moves_refused"] == 0


def test_moves_touch_triggers_and_doors_and_do_not_pass_through_solids():
    with Sim() as sim:
        door = pusher("left")
        trigger = thing((8, 0, 0), solid="trigger", mins=(0, 0, -5), maxs=(0.01, 9, 5))
        ann = sim.join("ann", (7, 0.75, 0))
        ann.move((9, 0.75, 0))
        sim.settle()
        assert touched(trigger) == [ann.player]
        for start, end in [((9, 0.75, 0), (11, 0.75, 0)), ((19, 0.75, 5), (21, 0.75, 5)),
                           ((0, 0.75, 5), (0, -3, 5))]:
            ann.player.position = start
            sim.settle()
            ann.move(end)
            sim.run(0.5)
            near(ann.player.position, start)
            near(seen(ann), start)
        assert touched(door) == [ann.player] and sim.stats["moves_refused"] == 3

        ann.player.position = (4.4, 0.75, 25)
        sim.settle()
        ann.move((5.4, 1.25, 25))
        sim.settle()
        near(ann.player.position, (5.4, 1.25, 25))


def test_a_lift_carries_a_player_whose_client_goes_on_moving():
    with Sim(latency=0.1) as sim:
        lift = pusher("lift")
        ann = sim.join("ann", (41, 1.3, 0))
        sim.run(1)
        lift.physics.moveTo((42, 5.25, 0), 2.5)
        for i in range(25):
            ann.move((41 + i / 12, ann.shown_position(ann.player.id)[1], 0))
            sim.step()
            assert ann.player.physics.groundEntity is lift
        sim.run(1.5)
        x, y, _ = seen(ann)
        assert abs(y - 6.25) < 0.02 and x > 42 and not lift.told("blocked")
