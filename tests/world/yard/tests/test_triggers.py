from math import pi

import cellwright
from yard import calls, join, logged, near, placed, seconds_until, void, yard

HERE = (0, 0, 0)


def bell_and(sim, classname, **keys):
    bell = sim.spawn("Bell", HERE, targetname="bell")
    return bell, sim.spawn(classname, HERE, target="bell", **keys)


def test_every_classname_spawns_by_hand_with_no_keys_and_survives_a_use_and_a_blast():
    import pathlib
    import re

    texts = [path.read_text() for path in pathlib.Path("defs/stock").glob("*.def")]
    names = " ".join(re.findall(r"<Classnames>(.*?)</", "".join(texts), re.DOTALL)).split()
    names += re.findall(r"<(\w+)/>", pathlib.Path("defs/stock/entities.xml").read_text())
    assert len(names) > 100
    for game in ("quake", "quake2", "quake3"):
        with void(game) as sim, logged():
            ann = join(sim, (0, 0, -50))
            for number, name in enumerate(sorted(names)):
                entity = sim.spawn(name, (10 * number, 0, 0))
                ann.player.position = entity.position
                sim.step(2)
                if not entity.isDestroyed:
                    entity.use(ann.player, ann.player)
                    cellwright.damage(entity, 10, ann.player)
            sim.run(5)


def test_triggers_and_markers_never_reach_a_client():
    with yard() as sim:
        ann = join(sim, (60, 0, -9))
        sim.settle()
        seen = {each["type"] for each in ann.active.values()}
        movers = {"Door", "SecretDoor", "Plat", "Train", "Wall", "Button", "Rotating", "Illusion"}
        assert seen == movers | {"Player", "Ammo", "Key"}
        assert cellwright.levelOf(ann.player.spaceID).unknown == {}


def test_a_multiple_trigger_fires_once_in_each_wait():
    for game, count in (("quake", 10), ("quake3", 4)):
        with void(game) as sim:
            join(sim, HERE)
            bell, _ = bell_and(sim, "trigger_multiple")
            sim.run(2)
            assert len(bell.uses) == count


def test_flag_1_means_no_touch_in_quake_and_monsters_too_in_quake_2():
    for game, activators in (("quake", set()), ("quake2", {"Sentry", "Player"})):
        with void(game) as sim:
            ann, (bell, _) = join(sim, (0, 0, 9)), bell_and(sim, "trigger_multiple", spawnflags=1)
            sentry = sim.spawn("Sentry", HERE)
            sim.run(0.5)
            sentry.destroy()
            ann.player.position = HERE
            sim.run(0.5)
            assert {use[1].className for use in bell.uses} == activators


def test_a_trigger_may_be_off_until_used_or_be_shot():
    with void("quake2") as sim:
        ann, (bell, trigger) = join(sim, HERE), bell_and(sim, "trigger_once", spawnflags=1)
        sim.spawn("trigger_once", (0, 0, 6), target="bell", health=10)
        sim.run(1)
        ann.player.fire()
        assert len(bell.uses) == 1
        trigger.use()
        sim.run(1)
        assert len(bell.uses) == 2 and trigger.isDestroyed


def test_a_once_trigger_goes_before_its_delay_is_over():
    with yard() as sim:
        once, (bell,) = placed("once"), cellwright.named("bell")
        join(sim, (90, 0, 0))
        seconds_until(sim, lambda: once.isDestroyed, 0.5)
        assert not bell.uses
        sim.run(2)
        assert len(bell.uses) == 1


def test_counters_delays_and_always():
    with void() as sim:
        bell, counter = bell_and(sim, "trigger_counter", count=3)
        heard = []
        for _ in range(5):
            counter.use()
            heard.append(len(bell.uses))
        assert heard == [0, 0, 1, 1, 1]
        sim.spawn("target_delay", HERE, target="bell").use()
        assert near(seconds_until(sim, lambda: len(bell.uses) == 2), 1)
        sim.spawn("trigger_always", HERE, target="bell")
        sim.run(1)
        assert len(bell.uses) == 3


def test_hurt_has_a_cooldown_for_each_victim_at_any_tick_rate():
    for game, rate, lost in (("quake", 10, 10), ("quake2", 5, 95), ("quake2", 40, 100)):
        with void(game, tick_rate=rate, dormancy=False) as sim:
            victims = [sim.spawn("Sentry", (x, 0, 0)) for x in (-1, 1)]
            sim.spawn("trigger_hurt", HERE)
            sim.run(2)
            assert [500 - victim.health for victim in victims] == [lost, lost]


def test_a_pad_throws_along_its_angle_or_to_its_target():
    with yard("quake3") as sim:
        ann, path = join(sim, (70, 0, 0)), []
        for _ in range(15):
            path.append(ann.player.position.copy())
            sim.step()
        assert near(max(path, key=lambda point: point.y), (70, 6.5, 8), 1.5)
    with void(dormancy=False) as sim:
        sentry = sim.spawn("Sentry", HERE)
        pad = sim.spawn("trigger_push", HERE, (0, 0, pi / 2), speed=64, spawnflags=1)
        sim.step()
        assert near(sentry.velocity, (20, 0, 0)) and pad.isDestroyed


def test_a_missing_or_low_target_is_one_warning():
    with yard("quake3") as sim, logged() as log:
        sim.spawn("target_position", (-9, -5, 0), targetname="low")
        sim.spawn("trigger_push", (-9, 0, 0), target="low")
        sim.spawn("trigger_teleport", (-9, 0, 0), target="nowhere")
        ann = join(sim, (-9, 0, 0))
        sim.run(1)
        assert near(ann.player.position, (-9, 0, 0))
    assert len(log) == 2 and "above the pad" in log[0] and "'nowhere'" in log[1]


def test_a_teleporter_turns_its_traveller_and_kills_whoever_is_there():
    with yard() as sim:
        bob, ann = join(sim, (60, 0, 15), "bob"), join(sim, (60, 0, -9))
        ann.player.position = (60, 0, 0)
        sim.step()
        assert near(ann.player.position, (60, 27 / 32, 15)) and near(ann.player.yaw, pi / 2)
        assert near(ann.player.velocity, (300 / 32, 0, 0))
        assert bob.player.health < 0 and ann.player.health == 100


def test_a_named_quake_teleporter_waits_for_a_use_and_a_pad_does_not():
    with void() as sim:
        sim.spawn("misc_teleporter_dest", (50, 0, 0), targetname="there")
        gate = sim.spawn("trigger_teleport", HERE, target="there", targetname="gate")
        sentry = sim.spawn("Sentry", HERE)
        sim.spawn("misc_teleporter", (0, 0, 9), target="there")
        ann = join(sim, (0, 0, 9))
        sim.run(1)
        assert sentry.position.x == 0 and ann.player.position.x >= 50
        gate.use()
        assert near(sentry.position.x, 50)


def test_a_speaker_plays_once_or_loops():
    with void() as sim:
        once = sim.spawn("target_speaker", HERE, noise="gong")
        loop = sim.spawn("target_speaker", HERE, noise="hum", spawnflags=1)
        ann = join(sim, HERE)
        sim.settle()
        assert ann.active[loop.id]["loopSound"] == "hum"
        once.use()
        loop.use()
        loop.frame, loop.skin, loop.effects, loop.renderFlags = 1, 2, 4, 8
        sim.settle()
        assert calls(ann, "onSound") == [["gong", 1]]
        names = ("loopSound", "frame", "skin", "effects", "renderFlags")
        assert [ann.active[loop.id][name] for name in names] == ["", 1, 2, 4, 8]
