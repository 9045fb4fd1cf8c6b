from math import pi

import cellwright
from yard import calls, join, logged, near, placed, seconds_until, void, yard

HERE = (0, 0, 0)


def until_phase(sim, mover, phase, most=20):
    return seconds_until(sim, lambda: mover.phase == phase, most)


def test_a_door_opens_for_whoever_nears_it_by_its_games_numbers():
    for game, speed, wait in (("quake", 100, 3), ("quake2", 100, 3), ("quake3", 400, 2)):
        with yard(game) as sim:
            door, watcher = placed("auto"), sim.spawn("Bell", HERE, targetname="watcher")
            shut, ann = door.position.copy(), join(sim, (10, 0, -9))
            ann.player.position = (10, 0, -1.5)
            until_phase(sim, door, "opening", 0.3)
            assert len(watcher.uses) == (game != "quake3")
            assert near(until_phase(sim, door, "open"), 88 / speed, 0.11)
            assert near(door.position, shut + (0, 88 / 32, 0)) and len(watcher.uses) == 1
            sim.run(5)
            ann.player.position = (10, 0, -9)
            assert near(until_phase(sim, door, "closing"), wait, 0.11)
            until_phase(sim, door, "closed")
            assert near(door.position, shut)
            names = [signal[0] for signal in watcher.signals]
            assert names == ["OnOpen", "OnOpened", "OnClose", "OnClosed"]


def test_a_mover_is_heard_to_start_run_and_stop():
    with yard() as sim:
        ann, gate = join(sim, (45, 0, 5)), placed("gate")
        sim.settle()
        gate.use()
        sim.run(0.5)
        assert ann.active[gate.id]["loopSound"] == "door/move"
        sim.run(1)
        assert ann.active[gate.id]["loopSound"] == "" and ann.active[gate.id]["model"][0] == "*"
        heard = [call[0] for call in calls(ann, "onSound") if call[0].startswith("door")]
        assert heard == ["door/start", "door/stop"]


def test_a_door_spawned_by_hand_and_a_subclass_that_calls_no_super():
    with void() as sim:
        door, gate = sim.spawn("func_door", HERE), sim.spawn("func_gate", (9, 0, 0), (0, 0, pi / 2))
        ann = sim.join("ann", (0, 0, 50))
        door.use()
        gate.use()
        sim.run(1)
        assert near(door.position, (0, 0, 1.75)) and near(gate.position, (10.75, 0, 0))
        sim.run(4)
        assert gate.phases == ["opening", "open", "closing", "closed"] and gate.speed == 320
        assert ann.active[door.id]["phase"] == "closed"


def test_quake_links_touching_doors_and_one_blocked_part_turns_both_back():
    with yard() as sim:
        left, right = placed("left"), placed("right")
        ann = join(sim, (21, 0, -1.5))
        sim.run(1)
        assert right.phase == "closed"
        left.use()
        until_phase(sim, right, "open")
        assert near(left.position.x, 17.25) and near(right.position.x, 25.75)
        ann.player.position = (20, 0, 0)
        until_phase(sim, left, "closing")
        until_phase(sim, left, "opening")
        assert right.phase == "opening" and ann.player.health == 98


def test_a_team_arrives_together_in_quake_2():
    with void("quake2") as sim:
        doors = [sim.spawn("Door", (x, 0, 0), team="t", lip=lip) for x, lip in ((0, 32), (5, -64))]
        sim.step()
        doors[1].use()
        sim.step(2)
        assert near(doors[1].position.z, 4 * doors[0].position.z) and doors[0].position.z > 0


def test_a_crusher_keeps_on_at_a_rate_that_the_tick_rate_does_not_change():
    for rate in (5, 10, 40):
        with yard("quake2", tick_rate=rate) as sim:
            press = sim.spawn("Door", (-9, 3, 0), (0, pi / 2, 0), spawnflags=4, targetname="p")
            victim = sim.spawn("Sentry", (-9, 0, 0), alwaysActive=True)
            press.use()
            seconds_until(sim, lambda: victim.health < 500, 2)
            sim.run(2)
            assert near(victim.health, 500 - 42, 2) and press.phase == "opening"


def test_start_open_toggle_use_types_and_shooting():
    with void() as sim:
        assert near(sim.spawn("Door", HERE, spawnflags=1).position, (0, 0, 1.75))
        door = sim.spawn("Door", (9, 0, 0), spawnflags=32)
        shot = sim.spawn("Door", (19, 0, 0), health=10)
        for _ in range(2):
            door.use(None, None, cellwright.USE_ON)
            sim.run(5)
            assert door.phase == "open"
        door.use()
        shot.damage(9)
        assert (door.phase, shot.phase) == ("closing", "closed")
        shot.damage(1)
        assert (shot.phase, shot.health) == ("opening", 10)


def test_signals_lock_and_open_a_door():
    with void() as sim:
        door, bell = sim.spawn("Door", HERE, targetname="door"), sim.spawn("Bell", HERE)
        for name, phase in (("Lock", "closed"), ("Open", "closed"), ("UnLock", "closed")):
            bell.sendSignal("door", name)
            assert door.phase == phase
        bell.sendSignal("door", "Open")
        assert door.phase == "opening"


def test_a_key_door_asks_for_its_key_and_takes_it():
    with yard() as sim:
        ann, vault = join(sim, (100, 0, 0)), placed("vault")
        ann.player.move(0, 4)
        sim.run(1.5)
        assert vault.phase == "closed" and calls(ann, "onMessage") == [["You need the gold key"]]
        ann.player.position = (100, 0, -10)
        until_phase(sim, vault, "open")
        assert "gold key" not in ann.player.inventory


def test_a_button_is_pressed_by_touch_and_opens_a_named_door_for_good():
    with yard() as sim:
        ann, button, gate = join(sim, (50, 0, 0)), placed("button"), placed("gate")
        ann.player.move(0, 4)
        until_phase(sim, button, "opening", 2)
        ann.player.move(0, -4)
        assert gate.phase == "closed"
        until_phase(sim, button, "open")
        assert (gate.phase, button.frame) == ("opening", 1)
        ann.player.move(0, 0)
        sim.run(8)
        assert (gate.phase, button.phase, button.frame) == ("open", "closed", 0)


def test_a_hold_button_stays_in_while_the_key_is_down():
    with void() as sim:
        ann, bell = join(sim, HERE), sim.spawn("Bell", HERE, targetname="bell")
        button = sim.spawn("func_button", (0, 0.7, 1.2), spawnflags=262144, target="bell")
        ann.call(ann.player.id, "pressUse")
        sim.run(5)
        assert button.phase == "open"
        ann.call(ann.player.id, "releaseUse")
        until_phase(sim, button, "closed", 1)
        assert [use[2] for use in bell.uses] == [cellwright.USE_ON, cellwright.USE_OFF]


def test_a_plat_lifts_a_player_and_stays_up_under_it():
    with yard() as sim:
        lift = placed("lift")
        assert near(lift.physics.absMaxs.y, -0.625)
        ann = join(sim, (30, 0.14, 0))
        sim.run(8)
        assert lift.phase == "open" and near(ann.player.position.y, 4)
        ann.player.position = (30, 0, 9)
        assert near(until_phase(sim, lift, "closing"), 3, 0.11)


def test_a_named_plat_stays_up_until_it_is_used():
    with void() as sim:
        lift = sim.spawn("func_plat", HERE, targetname="lift", height=64)
        sim.run(5)
        assert near(lift.position, HERE)
        lift.use()
        sim.run(1)
        assert near(lift.position, (0, -2, 0))


def test_a_train_carries_its_team_and_a_rider_from_corner_to_corner():
    with yard() as sim:
        train, rail, (bell,) = placed("train"), placed("rail"), cellwright.named("bell")
        ann = join(sim, (40, 1.26, 0))
        seconds_until(sim, lambda: bell.uses, 5)
        assert near(train.physics.absMins, (39, 0, 7)) and near(rail.physics.absMins, (41, 0, 7))
        assert near(ann.player.position, (40, 1.25, 8), 0.5)
        assert near(seconds_until(sim, lambda: near(train.physics.absMins.z, -1)), 5, 0.21)


def test_a_named_train_waits_and_toggles():
    with void("quake2", dormancy=False) as sim:
        sim.spawn("path_corner", HERE, targetname="a", target="b")
        sim.spawn("path_corner", (90, 0, 0), targetname="b")
        train, places = sim.spawn("func_train", HERE, target="a", targetname="t", spawnflags=2), []
        for _ in range(4):
            sim.run(1)
            places.append(round(train.physics.absMins.x))
            train.use()
        assert places == [0, 3, 3, 6]


def test_a_broken_path_is_one_warning():
    with void(dormancy=False) as sim, logged() as log:
        sim.spawn("path_corner", HERE, targetname="a", target="a")
        trains = [sim.spawn("func_train", HERE, target=name) for name in ("nowhere", "a")]
        sim.run(2)
        assert not any(train.isRunning for train in trains)
    assert len(log) == 2 and "'nowhere'" in log[0] and "no length" in log[1]


def test_a_rotating_brush_turns_as_in_the_editor_and_toggles():
    with yard("quake2") as sim:
        join(sim, (110, 0, 9))
        wheel = placed("wheel")
        start = wheel.yaw
        sim.run(1)
        wheel.use()
        sim.run(1)
        assert near(wheel.yaw - start, -pi / 2) and wheel.loopSound == ""


def test_a_secret_door_steps_aside_slides_and_returns():
    with yard() as sim:
        door = placed("secret")
        shut = door.position.copy()
        door.damage(1)
        sim.run(4)
        assert near(door.position, shut + (2, 0, -0.5))
        sim.run(9)
        assert near(door.position, shut)


def test_walls_block_and_illusions_do_not():
    with yard("quake2") as sim:
        wall = sim.spawn("func_wall", (-9, 0, 2), spawnflags=3)

        def blocks(x):
            return cellwright.trace((x, 0, 0), (x, 0, 5)).hit

        assert not blocks(130) and not blocks(-9)
        wall.use()
        assert blocks(-9)


def test_instances_of_a_level_keep_their_movers_apart_and_end_cleanly():
    with yard() as sim:
        ann, home = join(sim), placed("gate")
        space = cellwright.createSpace("levels/yard.map")
        ann.player.teleport(space, (90, 0, 0))
        (gate,) = cellwright.named("gate", space)
        gate.use()
        sim.run(0.5)
        assert (gate.phase, home.phase) == ("opening", "closed")
        ann.player.position = (90, 0, -9)
        cellwright.destroySpace(space)
        sim.run(5)
        # The instance's trigger had a delayed use waiting. Only the home train rings this bell.
        senders = [use[0] for use in cellwright.named("bell")[0].uses]
        assert gate.isDestroyed and senders == cellwright.named("c2")
