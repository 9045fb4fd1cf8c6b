"""What the server allows a driving client, and taking turns at moving its player."""

import math

import cellwright
from cellwright.testing import Sim, raises
from course import BAD_LINK, STANDING, STILL, come_to_rest, driver, frames, shown, wander


def test_a_wish_is_cut_to_top_speed_on_the_ground_and_in_the_air():
    with Sim() as sim:
        ann = driver(sim, (-19, 1, -5))
        ann.drive((1e5, 0, 0))
        sim.run(1)
        assert ann.player.velocity == (10, 0, 0) and ann.player.position.x < -9
        for _ in range(50):
            x, _, z = ann.player.velocity
            ann.drive((-z * 9, 0, x * 9), jump=True)
            sim.step()
            assert math.hypot(ann.player.velocity.x, ann.player.velocity.z) < 10.001


def test_bad_numbers_are_refused():
    with Sim() as sim:
        ann = driver(sim, (0, 1, 0))
        for bad in math.nan, math.inf, 1e300:
            with raises(ValueError, "finite"):
                ann.drive((bad, 0, 0))
        with raises(ValueError, "finite"):
            ann.drive(STILL, math.nan)
        with raises(Exception, "finite"):
            ann.eval("cellwright.player().drive((0, 0, 0), 0, float('inf'))")
        other = cellwright.find(type="Mover")[0]
        with raises(Exception, "only the player"):
            ann.eval(f"cellwright.entity({other.id}).drive((0, 0, 0), 0)")
        come_to_rest(sim, ann)
        assert ann.player.position.x == 0


def test_a_silent_client_falls_and_then_carries_on():
    with Sim() as sim:
        ann = driver(sim, (0, 1, 0))
        ann.drive(STILL, jump=True)
        sim.step(3)
        ann.link.loss = 1
        assert ann.player.position.y > 1.5
        sim.run(1.2)
        assert ann.player.physics.onGround
        ann.drive((3, 0, 0))
        sim.run(4)
        ann.link.loss = 0
        sim.run(5)
        assert sim.stats["inputs_missed"] > 200
        come_to_rest(sim, ann)
        misses = ann.stats["mispredictions"]
        ann.link.latency, ann.link.loss = 0.1, 0.1
        wander(sim, ann, 20, 1)
        assert ann.stats["mispredictions"] == misses


def test_a_client_switches_between_positions_and_inputs():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        for turn in range(1, 4):
            ann.player.velocity = (0, 3, 0)
            ann.drive((0, 0, -1))
            sim.run(2)
            ann.move((turn, STANDING, -4))
            assert not ann.eval("cellwright.player().isPredicted")
            sim.settle()
            assert math.dist(ann.player.position, (turn, STANDING, -4)) < 0.01
            ann.drive((0, 0, 1))
            sim.run(2)
            assert ann.player.velocity == (0, 0, 1) and abs(shown(ann).x - turn) < 0.01
        assert sim.stats["moves_refused"] == 0


def test_a_world_may_take_inputs_only():
    with Sim(settings={"movement.inputs_only": True}) as sim:
        ann = driver(sim, (0, 1, 0))
        ann.move((1, 3, 0))
        sim.settle()
        assert sim.stats["moves_refused"] == 1
        assert math.dist(shown(ann), (0, STANDING, 0)) < 0.01
        ann.drive((1, 0, 0))
        sim.run(1)
        assert ann.player.position.x > 0.8


def test_the_client_follows_while_the_server_steers_or_freezes_its_player():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (-6, 1, -5))
        ann.drive((3, 0, 0))
        sim.run(2)
        frames(ann, ann.player)
        ann.player.physics.moveType = "none"
        frozen = tuple(ann.player.position)
        sim.run(2)
        assert ann.player.position == frozen and math.dist(shown(ann), frozen) < 0.01
        assert min(x for x, _, _ in frames(ann, ann.player)) > frozen[0] - 0.01

        ann.player.physics.moveType = "walk"
        ann.player.moveToPoint((frozen[0], STANDING, 10), 4)
        sim.run(3)
        assert not ann.eval("cellwright.player().isPredicted")
        assert shown(ann).z > 3 and abs(shown(ann).x - frozen[0]) < 0.05
        sim.run(2)
        assert ann.eval("cellwright.player().isPredicted") and ann.player.velocity.x == 3


def test_a_second_login_takes_over_a_driven_player():
    with Sim() as sim:
        first = driver(sim, (0, 1, 0))
        first.drive((2, 0, 0), jump=True)
        sim.step(3)
        second = sim.join("ann")
        sim.run(2)
        assert second.player.physics.onGround and second.player.velocity == STILL
        second.drive((0, 0, 2))
        sim.run(1)
        assert second.player.velocity == (0, 0, 2)


def test_driving_is_cheap():
    with Sim(**BAD_LINK) as sim:
        ann = driver(sim, (0, 1, 0))
        before = ann.stats
        wander(sim, ann, 60, 1)
        rates = {name: (ann.stats[name] - before[name]) / 60 for name in before}
        assert rates["bytes_received"] < 1000 and rates["bytes_sent"] < 3200
