"""No script can stop the world."""

import sys

import cellwright
from cellwright.testing import Sim, raises
from helpers import FAR, presence

ORIGIN = (0, 0, 0)


def failing_timer(sim, action):
    probe = sim.spawn("Probe", ORIGIN)
    probe.on["onTimer"] = lambda *_: action()
    probe.addTimer(0.1)
    return probe


def test_F37_an_exception_names_its_entity_and_the_tick_goes_on():
    with Sim() as sim:
        bad, good = failing_timer(sim, lambda: 1 / 0), failing_timer(sim, lambda: None)
        sim.step()
        error = sim.errors.pop()
        assert isinstance(error, ZeroDivisionError) and error.__traceback__
        assert f"Probe {bad.id}: onTimer" in error.__notes__[0]
        assert good.logged("onTimer")


def test_an_exception_that_is_left_fails_the_test_whichever_side_raised_it():
    with raises(AssertionError, "ValueError: a client's script failed"):
        with Sim() as sim:
            ann = sim.join("ann")
            ann.player.label, ann.player.hp = "raise", 1
            sim.settle()
            assert isinstance(sim.errors[0], ValueError) and ann.active[ann.player.id]["hp"] == 1


def test_sys_exit_and_endless_recursion_do_not_end_the_server():
    with Sim() as sim:
        failing_timer(sim, lambda: sys.exit(3))
        sim.step()
        assert isinstance(sim.errors.pop(), SystemExit)
        sys.modules["Probe"].Probe.on_spawn = lambda _: cellwright.spawn("Probe", ORIGIN)
        sim.spawn("Probe", ORIGIN)
        assert {type(error) for error in sim.errors} == {RecursionError}
        sim.errors.clear()


def test_a_runaway_callback_is_interrupted_even_if_it_catches_everything():
    def run_away():
        while True:
            try:
                sum(range(100))
            except Exception:
                pass

    with Sim(settings={"script.time_limit": 0.2}) as sim:
        failing_timer(sim, run_away)
        innocent = failing_timer(sim, lambda: sum(range(1000)))
        sim.step()
        assert [type(error) for error in sim.errors] == [cellwright.ScriptTimeout]
        assert innocent.logged("onTimer")
        sim.errors.clear()


def test_a_runaway_finaliser_is_interrupted():
    stopped = []

    class Runaway:
        def __del__(self):
            try:
                while True:
                    sum(range(100))
            except cellwright.ScriptTimeout:
                stopped.append(True)

    with Sim(settings={"script.time_limit": 0.1}) as sim:
        door = sim.spawn("Door", ORIGIN)
        door.keepsake = Runaway()
        door.destroy()
        del door
        sim.step(3)
        assert len(stopped) == 1


def test_F21_an_enter_callback_may_destroy_the_entity_that_is_entering():
    with Sim() as sim:
        ann, bob = sim.join("ann", position=FAR), sim.join("bob", position=FAR)
        probes = [sim.spawn("Probe", ORIGIN) for _ in range(5)]
        sim.settle()
        for client in (ann, bob):
            client.player.log.clear()
            client.player.position = ORIGIN
        ann.player.on["onEnteredAoI"] = lambda entity: entity is probes[2] and entity.destroy()
        sim.settle()
        for client in (ann, bob):
            entered = [entry[1] for entry in client.player.logged("onEnteredAoI")]
            left = [entry[1] for entry in client.player.logged("onLeftAoI")]
            assert len(entered) == len(set(entered))
            assert set(entered) - set(left) == set(probes) - {probes[2]}
            assert presence(client, probes[2]) == []


CALLBACKS = "onTick onThink onTimer onMove onEnterTrap onLeaveTrap onWitnessed onDestroy".split()
PLAYER_CALLBACKS = "onEnteredAoI onLeftAoI onLogout note".split()


def destroy_everything(_):
    for entity in cellwright.entities.values():
        if not entity.isDestroyed:
            entity.destroy()


def spawn_more(_):
    for _ in range(30):
        cellwright.spawn("Ticker", ORIGIN, velocity=(1, 0, 0), nextThink=0).addProximity(1)


def teleport_everything(_):
    space = cellwright.createSpace()
    for entity in cellwright.entities.values():
        entity.teleport(space, FAR)


def run_scene(sim, callback, action):
    """Makes every callback fire. The chosen one runs the action, the first time."""
    ann, bob = sim.join("ann", scripts=False), sim.join("bob", scripts=False)
    probes = [sim.spawn("Ticker", (i, 0, 0), nextThink=0) for i in range(3)]
    fired = []

    def act_once(entity):
        if not fired:
            fired.append(entity)
            action(entity)

    for entity in [ann.player, *probes]:
        entity.on[callback] = lambda *_, entity=entity: act_once(entity)
        entity.addTimer(0.1, 0.1)
        entity.addProximity(5)
    for probe in probes:
        probe.moveToPoint((probe.position.x, 0, 0.5), 2)
    ann.call(ann.player.id, "note", 1)
    sim.run(1)
    if not fired:
        probes[0].destroy()
        sim.step()
        ann.disconnect()
    sim.settle()
    assert fired, callback
    return bob


def test_destroying_spawning_and_teleporting_are_safe_in_every_callback():
    actions = (lambda entity: entity.destroy(), destroy_everything, spawn_more, teleport_everything)
    for callback in CALLBACKS + PLAYER_CALLBACKS:
        for action in actions:
            with Sim() as sim:
                bob = run_scene(sim, callback, action)
                sim.settle()
                expected = set(cellwright.entities) if bob.reason is None else set()
                assert set(bob.active) == expected, (callback, action)
