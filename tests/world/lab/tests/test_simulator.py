"""The simulator's own promises."""

import gc
import random
import weakref

from cellwright.testing import Sim, WorldError, raises
from cellwright.testing.sim import current_run
from helpers import BAD_LINK


def story_of(seed):
    with Sim(seed=seed, **BAD_LINK) as sim:
        ann = sim.join("ann")
        ann.link.tap()
        for _ in range(30):
            probe = sim.spawn("Probe", (random.uniform(-150, 150), 0, 0), velocity=(9, 0, 0))
            probe.data = list({"a", "b", "c", "d"})
            sim.step()
        ann.link.hold()
        sim.run(1)
        return ann.link.tapped, ann.link.held, ann.events, ann.eval("__import__('random').random()")


def test_one_seed_gives_one_run_byte_for_byte():
    first, again, other = story_of(1), story_of(1), story_of(2)
    assert first == again
    assert all(a != b for a, b in zip(first, other))


def test_settle_fails_when_a_client_never_catches_up():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.link.hold()
        ann.player.hp = 1
        with raises(AssertionError, "client ann did not settle"):
            sim.settle()


def test_settle_ends_in_a_world_that_never_rests():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        ticker = sim.spawn("Ticker", (0, 0, 0))
        ticker.on["onTick"] = lambda dt: setattr(ticker, "hp", ticker.hp + 1)
        ann.eval(
            "(walk := lambda: ("
            " setattr(p := cellwright.player(), 'position', p.position + (.1, 0, 0)),"
            " p.cell.note(1), cellwright.callback(0.05, walk)))()"
        )
        sim.run(1)
        hp = ticker.hp
        sim.settle()
        assert ann.active[ticker.id]["hp"] >= hp and ticker.hp < hp + 300


def test_mistakes_in_a_test_are_named():
    with raises(TypeError, "latancy"):
        Sim(latancy=1)
    with raises(WorldError, "interest.radius"):
        Sim(settings={"interest.raduis": 1})
    with Sim() as sim:
        with raises(RuntimeError, "one Sim"):
            Sim()
        ann = sim.join("ann")
        with raises(ValueError, "loss"):
            ann.link.loss = 2
        ann.player.on["onTimer"] = lambda *_: sim.step()
        ann.player.addTimer(0)
        sim.step()
        assert "cannot drive" in str(sim.errors.pop())
    with raises(RuntimeError, "ended"):
        sim.step()
    assert ann.player.id in ann.active


def test_settle_waits_for_a_drop_that_is_behind_a_large_value():
    with Sim(settings={"interest.cache_entities": 0, "net.bytes_per_second": 2000}) as sim:
        ann = sim.join("ann")
        probe = sim.spawn("Probe", (0, 0, 0))
        sim.settle()
        probe.blob = bytes(20000)
        sim.step()
        probe.position = (900, 0, 0)
        sim.settle()
        assert probe.id not in ann.active


def test_a_sim_that_has_ended_is_freed():
    with Sim() as sim:
        sim.join("ann")
    reference = weakref.ref(sim)
    del sim
    current_run.sims.clear()
    gc.collect()
    assert reference() is None


def test_raises_fails_without_the_exception_or_its_text():
    for block in (lambda: None, lambda: int("other")):
        try:
            with raises(ValueError, "wanted"):
                block()
        except AssertionError:
            continue
        assert False, "it passed"
