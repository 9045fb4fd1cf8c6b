import gc
import weakref

import cellwright
from cellwright import Future, sleep, startTask, waitFor
from cellwright.testing import Sim, raises


def clock_doing(sim, work):
    clock = sim.spawn("Clock", (0, 0, 0))
    clock.work = work
    clock.addTimer(0)
    sim.step()
    return clock


def test_an_exposed_method_sleeps_on_the_worlds_clock():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.call(ann.player.id, "advance", 3.0)
        sim.run(2.9)
        assert ann.active[ann.player.id]["stage"] == 1
        sim.run(0.4)
        assert ann.active[ann.player.id]["stage"] == 2


def test_sleeps_end_on_the_exact_tick_and_in_order():
    woken = []

    async def nap(name, seconds):
        await sleep(seconds)
        woken.append((name, round(cellwright.time(), 6)))

    with Sim() as sim:
        sim.step()
        for name, seconds in [("c", 0.2), ("a", 0), ("d", 0.2), ("b", 0.1), ("e", 0.21)]:
            startTask(nap(name, seconds))
        sim.run(1)
        assert woken == [("a", 0.2), ("b", 0.2), ("c", 0.3), ("d", 0.3), ("e", 0.4)]


def test_a_task_ends_with_its_entity_and_lets_go_of_it():
    log = []

    async def work():
        try:
            await sleep(1000)
            log.append("woke")
        finally:
            log.append("tidied")

    with Sim() as sim:
        clock = clock_doing(sim, work)
        task = startTask(work(), clock)
        remains = weakref.ref(clock)
        clock.destroy()
        del clock
        sim.step(2)
        assert log == ["tidied", "tidied"]
        assert isinstance(task.exception(), cellwright.DestroyedError)
        gc.collect()
        assert remains() is None


def test_a_task_that_is_woken_as_its_entity_goes_does_not_resume():
    answer, log = Future(), []

    async def work():
        log.append(await answer)

    with Sim() as sim:
        clock = clock_doing(sim, work)
        answer.set_result(1)
        clock.destroy()
        sim.step(2)
        assert log == []


def test_F37_a_tasks_exception_is_reported_with_its_entity():
    async def work():
        await sleep(0.2)
        raise KeyError("lost")

    with Sim() as sim:
        clock = clock_doing(sim, work)
        sim.run(1)
        error = sim.errors.pop()
        assert isinstance(error, KeyError) and f"Clock {clock.id}: onTimer" in error.__notes__[0]


def test_an_exception_goes_to_whoever_awaits_the_task():
    async def fail():
        await sleep(0)
        raise KeyError("lost")

    async def catch():
        try:
            await startTask(fail())
        except KeyError:
            return "caught"

    with Sim() as sim:
        task = startTask(catch())
        sim.step(2)
        assert task.result() == "caught"


def test_the_watchdog_stops_one_step_and_spares_the_next_task():
    async def spin():
        await sleep(0)
        while True:
            pass

    with Sim(settings={"script.time_limit": 0.2}) as sim:
        spinning, other = startTask(spin()), startTask(sleep(0))
        sim.step()
        assert isinstance(sim.errors.pop(), cellwright.ScriptTimeout)
        assert spinning.done() and other.result() is None


def test_tasks_that_wake_each_other_for_ever_do_not_hold_up_the_tick():
    turns = []

    async def play(mine, theirs):
        while True:
            mine[:] = [Future()]
            if theirs and not theirs[0].done():
                theirs[0].set_result()
            await mine[0]
            turns.append(cellwright.time())

    with Sim() as sim:
        left, right = [], []
        startTask(play(left, right))
        startTask(play(right, left))
        sim.step(3)
        assert len(turns) == 3 * 16 and len(set(turns)) == 3


def test_wait_for_gives_the_result_or_times_out():
    with Sim() as sim:
        soon, never = Future(), Future()
        answered, late = startTask(waitFor(soon, 1)), startTask(waitFor(never, 1))
        soon.set_result(7)
        sim.run(0.9)
        assert answered.result() == 7 and not late.done()
        sim.step()
        assert isinstance(sim.errors.pop(), TimeoutError)


def test_a_task_can_be_cancelled_even_by_itself():
    log = []

    async def work():
        await sleep(0)
        tasks[1].cancel()
        log.append("went on")
        await sleep(0)
        log.append("too far")

    with Sim() as sim:
        tasks = [startTask(work()), startTask(work())]
        tasks[0].cancel()
        sim.run(1)
        assert log == ["went on"]
        assert all(isinstance(task.exception(), cellwright.CancelledError) for task in tasks)


def test_mistakes_are_named():
    class Foreign:
        def __await__(self):
            yield

    async def wait(thing):
        await thing

    with Sim() as sim:
        startTask(wait(Foreign()))
        assert "only cellwright's futures" in str(sim.errors.pop())
        startTask(sleep(float("nan")))
        assert isinstance(sim.errors.pop(), cellwright.RangeError)
        with raises(TypeError, "async def"):
            startTask(wait)
        with raises(TypeError, "await it"):
            bool(startTask(sleep(0)))


def test_a_delayed_call_may_be_async():
    log = []

    async def work(word):
        await sleep(0.5)
        log.append(word)

    with Sim() as sim:
        sim.spawn("Clock", (0, 0, 0)).later(0.5, work, "done")
        sim.run(1)
        assert log == ["done"]


def test_tasks_do_not_outlive_their_world():
    log = []

    async def work():
        await sleep(1)
        log.append("woke")

    with Sim():
        task = startTask(work())
    with Sim() as sim:
        sim.run(2)
        assert log == [] and task.done()


def test_a_clients_method_may_be_async():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.player.client.blink()
        sim.run(0.9)
        assert ann.eval("cellwright.player().is_lit")
        sim.run(0.4)
        assert not ann.eval("cellwright.player().is_lit")
