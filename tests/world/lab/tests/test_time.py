"""Timers, thinks, ticks, movement and traps."""

import math

from cellwright.testing import Sim
from helpers import FAR, near

ORIGIN = (0, 0, 0)
AWAKE = {"dormancy": False}


def times(entity, name):
    return [round(entry[-1], 6) for entry in entity.logged(name)]


def test_a_timer_rings_on_the_first_tick_at_or_after_its_time():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN)
        late = probe.addTimer(0.29, 0, {"any": "data"})
        early = probe.addTimer(0.21)
        exact = probe.addTimer(0.1 + 0.2)
        distant = probe.addTimer(250)
        sim.run(260)
        assert probe.logged("onTimer") == [
            ("onTimer", early, 0, 0.3),
            ("onTimer", late, {"any": "data"}, 0.3),
            ("onTimer", exact, 0, 0.3),
            ("onTimer", distant, 0, 250),
        ]


def test_a_repeating_timer_does_not_drift():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN)
        probe.addTimer(0.25, 0.25)
        sim.run(1000)
        assert times(probe, "onTimer")[:4] == [0.3, 0.5, 0.8, 1.0]
        assert len(probe.logged("onTimer")) == 4000


def test_a_timer_can_delete_one_that_is_due_on_the_same_tick():
    with Sim() as sim:
        probe, other = sim.spawn("Probe", ORIGIN), sim.spawn("Probe", ORIGIN)
        first, second = probe.addTimer(1, 1), probe.addTimer(1, 1)
        assert not other.delTimer(first)
        probe.on["onTimer"] = lambda *_: (probe.delTimer(second), probe.delTimer(first))
        sim.run(5)
        assert [entry[1] for entry in probe.logged("onTimer")] == [first]


def test_a_think_runs_once_and_can_be_moved_or_cancelled():
    with Sim(settings=AWAKE) as sim:
        probe = sim.spawn("Probe", ORIGIN)
        probe.nextThink = 5
        probe.nextThink = 0.45
        sim.run(6)
        assert times(probe, "onThink") == [0.5] and probe.nextThink is None
        probe.nextThink = 7
        probe.nextThink = None
        sim.run(2)
        probe.on["onThink"] = lambda now: setattr(probe, "nextThink", now)
        probe.nextThink = 0
        sim.step(3)
        assert times(probe, "onThink") == [0.5, 8.1, 8.2, 8.3]


def test_on_tick_runs_every_tick_from_the_first():
    with Sim(settings={"tick_rate": 20}) as sim:
        sim.join("ann")
        ticker = sim.spawn("Ticker", (90, 0, 0))
        sim.run(1)
        assert ticker.logged("onTick") == [("onTick", 0.05)] * 20


def test_far_from_players_only_timers_and_the_always_active_run():
    with Sim() as sim:
        ann = sim.join("ann")
        sleeper = sim.spawn("Ticker", FAR, velocity=(0, 0, 1), nextThink=0)
        restless = sim.spawn("Ticker", FAR, velocity=(0, 0, 1), alwaysActive=True)
        sleeper.addTimer(1)
        sim.run(2)
        assert [entry[0] for entry in sleeper.log] == ["__init__", "onSpawn", "onTimer"]
        assert sleeper.position == FAR and near(restless.position, (900, 0, 2))

        ann.player.position = FAR
        sim.step(11)
        assert len(sleeper.logged("onThink")) == 1
        assert near(sleeper.position, (900, 0, 1))


def test_acceleration_is_semi_implicit_euler():
    with Sim(settings=AWAKE) as sim:
        ball = sim.spawn("Probe", ORIGIN, velocity=(2, 0, 0), acceleration=(0, -10, 0))
        ball.angularVelocity = (0, 0, 4)
        sim.step(10)
        assert near(ball.velocity, (2, -10, 0), 1e-9)
        assert near(ball.position, (2, -5.5, 0), 1e-9)
        assert math.isclose(ball.yaw, 4 - 2 * math.pi, abs_tol=1e-5)


def test_an_entity_stops_at_the_edge_of_the_world():
    with Sim(settings=AWAKE) as sim:
        probe = sim.spawn("Probe", (1e7 - 1, 0, 0), velocity=(1e5, 0, 0), acceleration=(0, 0, 1e7))
        sim.run(200)
        assert probe.position == (1e7, 0, 1e7)


def test_move_to_point_faces_the_point_and_arrives_exactly():
    with Sim(settings=AWAKE) as sim:
        probe = sim.spawn("Probe", ORIGIN)
        id = probe.moveToPoint((3, 0, 4), 5, userData="there")
        sim.step(9)
        assert not probe.logged("onMove") and near(probe.velocity, (3, 0, 4), 1e-9)
        assert math.isclose(probe.yaw, math.atan2(3, 4), abs_tol=1e-6)
        sim.step(5)
        assert probe.logged("onMove") == [("onMove", id, "there")]
        assert (probe.position, probe.velocity) == ((3, 0, 4), ORIGIN)


def test_a_move_can_stop_short_stay_level_or_be_cancelled():
    with Sim(settings=AWAKE) as sim:
        short, cancelled, teleported = (sim.spawn("Probe", ORIGIN) for _ in range(3))
        short.moveToPoint((10, 7, 0), 5, 2, vertical=False)
        id = cancelled.moveToPoint((10, 0, 0), 5)
        teleported.moveToPoint((10, 0, 0), 5)
        sim.run(1)
        cancelled.cancel(id)
        teleported.teleport(None, (0, 0, 50))
        sim.run(3)
        assert near(short.position, (8, 0, 0), 1e-9) and short.logged("onMove")
        assert near(cancelled.position, (5, 0, 0), 1e-9) and not cancelled.logged("onMove")
        assert teleported.position == (0, 0, 50) and not teleported.logged("onMove")


def crossings(entity):
    return [entry[:2] for entry in entity.logged("onEnterTrap", "onLeaveTrap")]


def test_a_trap_hears_of_every_way_in_and_out():
    with Sim(settings=AWAKE) as sim:
        trap = sim.spawn("Probe", ORIGIN)
        resident = sim.spawn("Spawner", (1, 0, 0))
        sim.step(3)
        id = trap.addProximity(5, 0, 7)
        walker = sim.spawn("Probe", (-10, 0, 0), velocity=(5, 0, 0))
        sim.run(4)
        assert trap.log[2] == ("onEnterTrap", resident, 5, 0, id, 7)
        walker.velocity = ORIGIN
        walker.teleport(None, ORIGIN)
        sim.step()
        trap.on["onLeaveTrap"] = lambda entity, *_: entity.position
        walker.destroy()
        trap.position = FAR
        sim.step()
        trap.cancel(id)
        trap.position = ORIGIN
        sim.step()
        assert crossings(trap) == [
            ("onEnterTrap", resident),
            *[("onEnterTrap", walker), ("onLeaveTrap", walker)] * 2,
            ("onLeaveTrap", resident),
        ]


def test_a_trap_can_have_a_height_and_a_bigworld_handler():
    with Sim() as sim:
        boss = sim.spawn("Boss", ORIGIN)
        bird = sim.spawn("Probe", (0, 10, 0))
        id = boss.addProximity(5, 2)
        sim.step(3)
        assert not crossings(boss)
        bird.position = (0, 2, 0)
        sim.step()
        assert boss.logged("onEnterTrap") == [("onEnterTrap", bird, 5, id)]


def test_a_trap_notices_what_another_traps_handler_moved():
    with Sim() as sim:
        exit_trap, entrance = sim.spawn("Probe", FAR), sim.spawn("Probe", ORIGIN)
        for trap in (exit_trap, entrance):
            trap.addProximity(2)
        entrance.on["onEnterTrap"] = lambda entity, *_: entity.teleport(None, FAR)
        sim.step(3)
        traveller = sim.spawn("Probe", ORIGIN)
        sim.step(3)
        assert crossings(exit_trap) == [("onEnterTrap", traveller)]
