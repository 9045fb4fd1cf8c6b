"""Calls, tasks, and the chains of the gameplay layer."""

import time

import cellwright
from _cellwright_host import replies
from cellwright import Future, sleep, startTask, tasks
from cellwright.gameplay import calls, targets
from cellwright.gameplay.state import state
from cellwright.testing import Sim, raises
from page import limit, lowered, setting
from sides import HERE, both_sides, fill


def has_warned(text):
    return any(text in each for each in state.warnings)


def test_mail():
    with Sim(settings={"player": "Clerk", setting("The wait for a result"): 2}) as sim:
        clerk = sim.join("ann", scripts=False).player
        hops = 2 * limit("Hops of a chain of calls in one exchange")
        for count in hops, hops + 1:
            sim.step()
            before = sim.stats["mail"]
            clerk.base.bounce(count - 1)
            sim.step()
            assert sim.stats["mail"] - before == hops

        sim.step()
        size, before = 1 << 19, sim.stats["mail"]
        count = limit("Mail waiting between base and cell") // size
        for _ in range(count):
            clerk.base.keep(bytes(size))
        with raises(cellwright.RangeError, "already waiting"):
            clerk.base.keep(b"")
        sim.step()
        assert sim.stats["mail"] - before == count

        with lowered("A role's calls that await results", replies, "MAX_UNANSWERED", 2) as most:
            waits = iter([1.7, 2.3, 0])
            quick, slow = fill(most, lambda: clerk.base.dawdle(next(waits)))
        sim.run(3)
        assert not quick.exception() and isinstance(slow.exception(), TimeoutError)


def test_tasks():
    async def wait_for(future):
        await future

    with Sim() as sim:
        thing, most = sim.spawn("Thing", HERE), limit("An entity's waiting tasks")
        started = [startTask(sleep(1), thing) for _ in range(most + 1)]
        assert [task.done() for task in started] == [False] * most + [True]
        assert "too many tasks" in str(sim.errors.pop())
        sim.run(1)
        assert not startTask(sleep(0), thing).done()
        sim.step()

        with lowered("A role's waiting tasks", tasks, "MAX_TASKS", 5) as most:
            started = [startTask(sleep(0)) for _ in range(most + 1)]
        assert [task.done() for task in started] == [False] * most + [True]
        assert "too many tasks" in str(sim.errors.pop())
        both_sides("A sleep or a time-out", lambda n: sleep(n).send(None))

        most, chain = limit("Tasks waking each other in a tick"), [Future()]
        for _ in range(most + 1):
            chain.append(startTask(wait_for(chain[-1])))
        chain[0].set_result()
        sim.step()
        assert chain[most].done() and not chain[-1].done()
        sim.step()
        assert chain[-1].done()


def test_ending_one_of_many_tasks_that_await_one_future_visits_no_other():
    comparisons = []

    class Listener:
        def __call__(self, future):
            pass

        def __eq__(self, other):
            comparisons.append(other)

    async def wait_for(future):
        await future

    with Sim():
        event = Future()
        event.add_done_callback(Listener())
        startTask(wait_for(event)).cancel()
        assert not comparisons


def test_a_callback_is_stopped_at_its_time_limit():
    def spin():
        while time.monotonic() < start + 60:
            pass

    with Sim(settings={setting("One callback's time"): 0.05}) as sim:
        start = time.monotonic()
        cellwright.later(None, 0, spin)
        sim.step()
        assert isinstance(sim.errors.pop(), cellwright.ScriptTimeout)
        assert time.monotonic() >= start + 0.05


def test_delayed_calls_count_only_while_they_wait():
    with Sim(), lowered("Delayed calls", calls, "MAX_ALARMS", 5) as most:
        ids = fill(most, lambda: cellwright.later(None, 9, print))
        assert cellwright.cancelLater(ids[0]) and cellwright.later(None, 9, print)


def test_chains():
    with Sim() as sim:
        most = limit("Depth of a chain of uses and signals")
        chain = [sim.spawn("Thing", HERE, targetname=f"t{n}", target=f"t{n + 1}")
                 for n in range(most + 1)]
        chain[1].use()
        assert chain[-1].uses == 1 and not state.warnings
        chain[0].use()
        assert (chain[-2].uses, chain[-1].uses) == (2, 1) and has_warned(f"over {most} deep")

        bell = sim.spawn("Thing", HERE, targetname="bell")
        with lowered("Uses and signals in a tick", targets, "MAX_DELIVERIES_PER_TICK", 5) as most:
            sim.step()
            for _ in range(most + 1):
                bell.use()
        assert bell.uses == most and has_warned("in one tick")

        relay, bell.uses = sim.spawn("Thing", HERE, target="bell", delay=0.2), 0
        with lowered("Uses and signals waiting on a delay", targets, "MAX_DELAYED", 5) as most:
            for _ in range(most + 1):
                relay.useTargets()
        sim.run(1)
        assert bell.uses == most and has_warned("delayed uses")

        most = limit("Deaths that cause deaths in a tick")
        for thing, victim in zip(chain[:most], chain[1:]):
            thing.victim = victim
        chain[0].damage(1000)
        assert sum(each.deaths for each in chain) == most
        sim.step()
        assert sum(each.deaths for each in chain) == most + 1


def test_a_cluster():
    with raises(ValueError, str(most := limit("A Sim's cells, bases or gateways"))):
        Sim(cells=2, gateways=most + 1)
    settings = {"cluster.first_border_x": 0, "cluster.ghost_distance": 200}
    with Sim(cells=2, gateways=most, settings=settings) as sim:
        near, far = (sim.spawn("Thing", (x, 0, 0)) for x in (-50, 50))
        sim.run(1)
        most, envelope = limit("A call to another cell"), 200
        for size in most - envelope, most:
            near.later(0, near.send, far.id, size)
            sim.run(0.5)
            assert far.taken == most - envelope
        assert isinstance(sim.errors.pop(), cellwright.RangeError)


def test_entities_that_a_call_mentions():
    with Sim(cells=2, settings={"cluster.first_border_x": 0, "cluster.ghost_distance": 200}) as sim:
        near, far = (sim.spawn("Thing", (x, 0, 0)) for x in (-50, 50))
        most = limit("Entities that get a ghost where a call mentions them")
        distant = [sim.spawn("Thing", (-9000, 0, 0)) for _ in range(most + 1)]
        sim.run(1)
        near.later(0, near.mention, far.id, distant)
        sim.run(0.5)
        assert far.inReach == [True] * most + [False]
        both_sides("A simulated fault's length", sim.cluster.owner_of(far).pause, ValueError)
        sim.cluster.owner_of(far).pause(0)
