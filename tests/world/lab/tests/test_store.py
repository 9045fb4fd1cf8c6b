import cellwright
from cellwright.testing import Sim, raises


def test_a_delayed_store_confirms_late():
    with Sim() as sim:
        sim.store.delay = 2
        made = cellwright.accounts.create("ann", None)
        sim.run(1.9)
        assert not made.done() and sim.store.stats["lag_ms"] > 1500
        sim.run(0.6)
        assert made.done() and sim.store.stats["lag_ms"] == 0
        with raises(ValueError):
            sim.store.delay = float("nan")


def test_a_failing_store_confirms_once_it_works_again():
    with Sim() as sim:
        sim.store.failure = "disk full"
        made = cellwright.accounts.create("ann", None)
        sim.run(3)
        assert not made.done() and sim.store.stats["failing"] == 1
        sim.store.failure = None
        sim.step(3)
        assert made.done() and sim.store.stats["rows_written"] == 1
