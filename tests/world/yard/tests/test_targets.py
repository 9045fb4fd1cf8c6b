"""Uses, signals, thinks and delayed calls, on types that have no stock parent."""

import cellwright
from cellwright import USE_OFF, USE_ON, USE_SET, USE_TOGGLE
from yard import calls, join, logged, near, seconds_until, void, yard

HERE = (0, 0, 0)


def relay(sim, name, target, **more):
    return sim.spawn("trigger_relay", HERE, targetname=name, target=target, **more)


def test_every_entity_of_that_name_in_that_space_is_used_in_any_case():
    with void() as sim:
        sender = sim.spawn("Bell", HERE, target="Bells")
        first, second = (sim.spawn("Bell", HERE, targetname=name) for name in ("bells", "BELLS"))
        other = sim.spawn("Bell", HERE, targetname="other")
        away = sim.spawn("Bell", HERE, space=cellwright.createSpace(), targetname="bells")
        sender.useTargets(other, USE_SET, 7)
        assert first.uses == second.uses == [(sender, other, USE_SET, 7)]
        assert other.uses == away.uses == []


def test_the_index_follows_renames_teleports_and_ends():
    with void() as sim:
        bell, space = sim.spawn("Bell", HERE, targetname="a"), cellwright.createSpace()
        bell.targetname = "b"
        assert (cellwright.named("a"), cellwright.named("b")) == ([], [bell])
        bell.teleport(space, HERE)
        assert (cellwright.named("b"), cellwright.named("b", space)) == ([], [bell])
        bell.destroy()
        assert cellwright.named("b", space) == []


def test_the_index_forgets_the_dead_and_the_last_sim():
    from cellwright.gameplay.state import state

    with void() as sim:
        for number in range(5000):
            sim.spawn("Bell", HERE, targetname=f"bell{number}").destroy()
        assert len(state.groups) < 20
        sim.spawn("Bell", HERE, targetname="last")
        cellwright.later(None, 1, sim.errors.append, "a call outlived its world")
    with void() as sim:
        sim.run(2)
        assert cellwright.named("last") == []


def test_a_worlds_own_properties_win_and_the_functions_still_work():
    with void() as sim:
        sign = sim.spawn("Sign", HERE)
        assert sign.damage == 7 and cellwright.named("sign") == [sign]
        cellwright.damage(sign, 20)
        sign.targetname = "post"
        sim.spawn("Bell", HERE, target="post").useTargets()
        ann = join(sim, (5, 0, 0))
        sim.settle()
        assert (sign.reads, sign.health, ann.active[sign.id]["targetname"]) == (1, 30, "post")


def test_a_delay_outlives_the_sender_and_the_activator():
    with void() as sim:
        bell, doomed = (sim.spawn("Bell", HERE, targetname=name) for name in ("bell", "doomed"))
        sender = sim.spawn("Bell", HERE, target="bell", killtarget="doomed", delay=1.5)
        activator = sim.spawn("Bell", HERE)
        sender.useTargets(activator)
        sender.destroy()
        activator.destroy()
        sim.spawn("Bell", HERE)
        assert not doomed.isDestroyed
        assert near(seconds_until(sim, lambda: bell.uses), 1.5)
        assert bell.uses == [(None, None, USE_TOGGLE, 0)] and doomed.isDestroyed


def test_a_handler_may_fail_or_destroy_without_stopping_the_rest():
    with void() as sim, logged() as log:
        bells = [sim.spawn("Bell", HERE, targetname="bell") for _ in range(4)]
        bells[0].then = lambda: 1 / 0
        bells[1].then = bells[2].destroy
        sim.spawn("Bell", HERE, target="bell").useTargets()
        assert [len(bell.uses) for bell in bells] == [1, 1, 0, 1]
        assert [type(error) for error in sim.errors] == [ZeroDivisionError]
        sim.errors.clear()
    assert f"Bell {bells[0].id}: onUse failed" in log[0]


def test_a_loop_is_named_and_its_bystanders_are_still_used():
    with void() as sim, logged() as log:
        ping = relay(sim, "ping", "pong")
        for _ in range(3):
            relay(sim, "pong", "ping")
        bell = sim.spawn("Bell", HERE, targetname="pong")
        ping.use()
        assert 0 < len(bell.uses) < 200
        bell.uses.clear()
        ping.use()
        assert bell.uses
    assert "loop" in log[0] and "'ping' -> " in log[0] and "'pong' -> " in log[0]
    assert len(log) <= 3


def test_a_long_chain_works_and_a_wide_one_has_a_budget():
    with void() as sim, logged() as log:
        bell = sim.spawn("Bell", HERE, targetname="r60")
        first = [relay(sim, f"r{n}", f"r{n + 1}") for n in range(60)][0]
        first.use()
        assert len(bell.uses) == 1
        for n in range(1, 60):
            relay(sim, f"r{n}", f"r{n + 1}")
        first.use()
        assert 1000 < len(bell.uses) < 20_000
        sim.step()
        bell.uses.clear()
        bell.use()
        assert len(bell.uses) == 1
    assert len(log) == 1 and "in one tick" in log[0]


def test_a_delayed_loop_that_doubles_levels_off():
    from cellwright.gameplay.state import state

    with void() as sim, logged():
        first = relay(sim, "again", "again", delay=0.1)
        relay(sim, "again", "again", delay=0.1)
        first.use()
        sim.run(2)
        assert 0 < len(state.alarms) <= 20_010


def test_destroyed_entities_calls_do_not_pile_up_and_the_others_still_run():
    from cellwright.gameplay.state import state

    with void() as sim:
        rung = []
        for number in range(5000):
            bell = sim.spawn("Bell", HERE)
            bell.later(2 - number / 5000, rung.append, number)
            if number % 1000:
                bell.destroy()
        assert len(state.alarms) == len(state.pending_alarms) < 1100
        sim.run(2.2)
        assert rung == [4000, 3000, 2000, 1000, 0]


def test_a_level_entity_with_no_stock_parent_is_used():
    with yard() as sim:
        (bell,) = cellwright.named("bell")
        ann = join(sim, (90, 0, 0))
        sim.run(1.5)
        assert bell.pitchName == "low"
        assert [use[1] for use in bell.uses] == [ann.player]
        assert calls(ann, "onMessage") == [["Ding"]]


def test_a_signal_carries_arguments_and_waits_for_the_receivers_delay():
    with void() as sim:
        sender, quick = sim.spawn("Bell", HERE), sim.spawn("Bell", HERE, targetname="bell")
        slow = sim.spawn("Bell", HERE, targetname="bell", delay=1)
        sender.sendSignal("bell", "Ring", activator=quick, times=3, name="x")
        assert quick.signals == [("Ring", {"times": 3, "name": "x"}, sender, quick)]
        assert near(seconds_until(sim, lambda: slow.signals), 1)
        sender.sendSignal(quick, "Hush")
        assert quick.signals[-1] == ("Hush", {}, sender, None)


def test_switched():
    cases = [(True, USE_OFF, 1), (False, USE_ON, 0), (True, USE_SET, 0), (False, USE_TOGGLE, 0)]
    assert [cellwright.switched(*case) for case in cases] == [False, True, False, True]


def test_set_think_runs_a_state_machine_on_a_class_without_on_think():
    with void(dormancy=False) as sim:
        bell, seen = sim.spawn("Bell", HERE), []

        def first():
            seen.append(("first", round(cellwright.time(), 1)))
            bell.setThink(second, 0.5)

        def second():
            seen.append(("second", round(cellwright.time(), 1)))

        bell.setThink(first, 1)
        sim.run(3)
        assert seen == [("first", 1), ("second", 1.5)]
        bell.setThink(first, 1)
        bell.setThink(None)
        sim.run(2)
        assert len(seen) == 2


def test_set_think_stands_in_for_on_think_once():
    with void(dormancy=False) as sim:
        sentry = sim.spawn("Sentry", HERE)
        for method in (sentry.count, "count", type(sentry).count):
            sentry.thoughts = 0
            sentry.setThink(method, 0.2)
            sim.run(1)
            assert sentry.thoughts == 100
        sentry.setThink(sentry.count, 5)
        sentry.nextThink = 0
        sim.step()
        assert sentry.thoughts == 101


def test_later_runs_in_order_unless_cancelled_or_orphaned():
    with void() as sim:
        bell, gone, seen = sim.spawn("Bell", HERE), sim.spawn("Bell", HERE), []
        bell.later(0.3, seen.append, "b")
        bell.later(0.1, seen.append, "a")
        gone.later(0.1, seen.append, "orphan")
        gone.destroy()
        for _ in range(3000):
            assert cellwright.cancelLater(bell.later(0.05, seen.append, "cancelled"))
        sim.step(2)
        assert seen == ["a"]
        sim.step()
        assert seen == ["a", "b"]


def test_a_call_that_repeats_with_no_delay_runs_once_a_tick():
    with void() as sim:
        seen = []

        def again():
            seen.append(cellwright.time())
            cellwright.later(None, 0, again)

        again()
        sim.step(3)
        assert len(seen) == len(set(seen)) == 4


def test_look_move_and_set_model():
    with void() as sim:
        ann, barrel = join(sim, (0, 0, -9)), sim.spawn("Barrel", HERE)
        barrel.look(1)
        barrel.move(1.5707963, 2)
        barrel.setModel("keg")
        sim.run(2)
        assert near(barrel.position, (4, 0, 0)) and near(barrel.yaw, 1)
        assert ann.active[barrel.id]["model"] == "keg"


def test_use_targets_give_hints_and_hear_press_and_release():
    with void() as sim:
        ann = join(sim, HERE)
        sign, behind = sim.spawn("Sign", (0, 0, 1.5)), sim.spawn("Sign", (0, 0, -1))
        sim.run(0.5)
        assert ann.active[ann.player.id]["hint"] == "Read"
        ann.call(ann.player.id, "pressUse")
        ann.call(ann.player.id, "releaseUse")
        sim.settle()
        assert (sign.reads, behind.reads) == (1, 0)

        sign.destroy()
        crank = sim.spawn("Bell", (0, 0, 1.5), useMode="hold")
        ann.player.pressUse()
        sim.run(1)
        assert crank.uses == [(ann.player, ann.player, USE_ON, 1)]
        ann.player.position = (0, 0, -9)
        sim.run(0.5)
        assert [use[2] for use in crank.uses] == [USE_ON, USE_OFF]
        assert ann.active[ann.player.id]["hint"] == ""
