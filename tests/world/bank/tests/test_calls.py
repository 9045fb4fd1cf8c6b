import cellwright
from cellwright.testing import Sim, raises


def outcome(sim, future):
    """Awaits it in a task."""

    async def wait():
        try:
            return await future
        except Exception as error:
            return error

    task = cellwright.startTask(wait())
    for _ in range(200):
        if not task.done():
            sim.step()
    return task.result()


def test_results_come_back_as_a_value_or_a_tuple():
    with Sim() as sim:
        base = sim.join("ann", (0, 4.5, 0)).player.base
        assert outcome(sim, base.divide(17, 5)) == (3, 2)
        assert outcome(sim, base.askCell()) == 4.5
        assert outcome(sim, base.cell.height()) == 4.5


def test_each_call_gets_its_own_answer_whatever_the_order():
    with Sim() as sim:
        vault = outcome(sim, sim.join("ann").player.base.openVault())
        calls = [vault.count(seconds) for seconds in (3, 1, 2)]
        sim.run(1.5)
        assert [call.done() for call in calls] == [False, True, False]
        assert [outcome(sim, call) for call in calls] == [300, 100, 200]


def test_the_callees_exception_reaches_the_caller_and_the_log():
    with Sim(settings={"script.time_limit": 0.2}) as sim:
        base = sim.join("ann").player.base
        vault = outcome(sim, base.openVault())
        for call, name in [
            (lambda: base.divide(1, 0), "ZeroDivisionError"),
            (lambda: base.divide(1000, 1), "RangeError: result 1 of divide"),
            (lambda: vault.count(-1), "RangeError: a sleep"),
            (lambda: base.spin(timeout=5), "ScriptTimeout"),
        ]:
            error = outcome(sim, call())
            assert isinstance(error, cellwright.RemoteError) and name in str(error)
            assert len(sim.errors) == 1
            sim.errors.clear()


def test_the_callees_destruction_reaches_the_caller_at_once():
    with Sim() as sim:
        vault = outcome(sim, sim.join("ann").player.base.openVault())
        before = vault.count(5)
        assert vault.close() is None
        after = vault.count(0)
        sim.step(2)
        assert isinstance(before.exception(), cellwright.DestroyedError)
        assert isinstance(after.exception(), cellwright.DestroyedError)


def test_a_call_times_out_and_its_late_answer_is_ignored():
    with Sim(settings={"script.call_timeout": 2}) as sim:
        vault = outcome(sim, sim.join("ann").player.base.openVault())
        usual, hasty, patient = vault.count(3), vault.count(3, timeout=1), vault.count(3, timeout=9)
        sim.run(1.9)
        assert isinstance(hasty.exception(), TimeoutError) and not usual.done()
        sim.run(2)
        assert "count did not answer within 2 s" in str(usual.exception())
        assert patient.result() == 300


def test_a_time_out_makes_any_method_awaitable():
    with Sim() as sim:
        vault = outcome(sim, sim.join("ann").player.base.openVault())
        closed = vault.close(timeout=1)
        assert not closed.done() and outcome(sim, closed) is None


def test_mistakes_are_named():
    with Sim() as sim:
        base = sim.join("ann").player.base
        with raises(TypeError, "await it"):
            bool(base.askCell())
        with raises(cellwright.RangeError, "time-out"):
            base.askCell(timeout=-1)
        with raises(TypeError, "keyword"):
            base.askCell(patience=1)


def test_the_base_changes_accounts_too():
    with Sim() as sim:
        ann = sim.join("ann", token=sim.token("ann"))
        assert outcome(sim, ann.player.base.banSelf()) == "token"
        sim.run(1)
        assert ann.reason == "this account is banned: by the base"
        sim.join("heir", password="a long password")
