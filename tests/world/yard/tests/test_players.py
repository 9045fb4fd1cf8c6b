"""Players, and what they pick up."""

from itertools import combinations
from math import pi

import cellwright
from yard import FLOOR, calls, entered, join, near, seconds_until, void, yard

HERE, AWAY = (0, 0, 0), (0, 0, -9)


def test_logins_fill_the_starts_then_stand_beside_them_and_kill_nobody():
    with yard() as sim:
        players = [join(sim, name=f"p{n}").player for n in range(8)]
        sim.run(1)
        assert near(players[0].position, (0, 0, -20)) and near(players[0].yaw, pi / 2)
        assert near(players[1].position, (4, 0, -20))
        assert all(player.health == 100 for player in players)
        assert all(a.position.distTo(b.position) >= 1 for a, b in combinations(players, 2))


def test_a_given_or_assigned_position_holds():
    for world in (void, yard):
        with world() as sim:
            ann = join(sim, (-5, 0, 7))
            sim.run(1)
            assert near(ann.player.position, (-5, 0, 7))
            ann.player.position = (-9, 0, 3)
            sim.run(1)
            assert near(ann.active[ann.player.id]["position"], (-9, 0, 3))


def test_death_and_respawn():
    with yard() as sim:
        ann, bob = join(sim, (-5, 0, 7)), join(sim, (-9, 0, 7), "bob")
        ann.player.giveItem("rockets", 3)
        ann.player.damage(110, bob.player)
        sim.settle()
        assert bob.active[ann.player.id]["health"] == -10 and bob.player.frags == 1
        assert "inventory" not in bob.active[ann.player.id]
        ann.player.damage(100)
        sim.run(3)
        assert near(ann.player.position, (0, 0, -20)) and ann.player.takeDamage
        assert ann.active[ann.player.id]["health"] == 100
        assert ann.active[ann.player.id]["inventory"] == {"blaster": 1}
        assert [call[0] for call in calls(bob, "onEvent")] == ["death", "gib", "respawn"]


def test_the_dead_do_not_walk_or_shoot():
    with yard() as sim:
        ann = join(sim, (-5, 0, 7))
        ann.player.damage(100)
        ann.drive((5, 0, 0))
        ann.call(ann.player.id, "fire")
        sim.run(1.5)
        assert near(ann.player.position, (-5, 0, 7)) and not calls(ann, "onSound")
        sim.run(2)
        assert ann.player.position.x > 3


def test_lava_and_the_void_kill():
    with yard() as sim:
        for name, place in (("ann", (80, 0, 10)), ("bob", (0, -100, 0))):
            player = join(sim, place, name).player
            seconds_until(sim, lambda: player.health <= 0, 3)


def test_fire_has_a_rate_and_only_its_own_client_may():
    with void() as sim:
        ann, bob = join(sim, HERE), join(sim, (0, 0, 8), "bob")
        bob.call(ann.player.id, "fire")
        sim.settle()
        assert bob.player.health == 100
        for _ in range(10):
            ann.call(ann.player.id, "fire")
        sim.run(1)
        assert bob.player.health == 85 and len(entered(bob, "Impact")) == 1
        assert calls(bob, "onSound") == [["weapon/blaster", 1]]


def test_a_shot_hits_a_runner_where_a_distant_client_saw_it():
    with void() as sim:
        ann, runner = join(sim, HERE), sim.spawn("Sentry", (-16, 0, 8))
        ann.link.latency = 0.1
        runner.move(pi / 2, 8)
        seconds_until(sim, lambda: (ann.shown_position(runner.id) or (-9,))[0] > -0.45, 5)
        assert runner.position.x > 0.6
        ann.call(ann.player.id, "fire")
        sim.run(1)
        assert runner.health == 485


def test_every_weapon_is_picked_up_uses_ammunition_and_hurts():
    with void() as sim:
        from stock.weapons import GUNS

        ann = join(sim, HERE).player
        for name in set(GUNS) - {"blaster"}:
            weapon, victim = sim.spawn(f"weapon_{name}", HERE), sim.spawn("Sentry", (0, 0, 7))
            sim.step()
            rounds = ann.inventory[GUNS[name].ammo]
            ann.fire()
            sim.run(2)
            assert (name, ann.weapon, victim.health < 500) == (name, name, True)
            assert ann.inventory[GUNS[name].ammo] == rounds - GUNS[name].cost
            weapon.destroy()
            victim.destroy()


def test_an_empty_weapon_is_put_away_and_only_one_held_can_be_selected():
    with void() as sim:
        ann = join(sim, HERE)
        ann.player.giveItem("railgun")
        for name in ("railgun", "shotgun", "\0"):
            ann.call(ann.player.id, "selectWeapon", name)
        sim.settle()
        assert ann.player.weapon == "railgun"
        ann.player.fire()
        assert ann.player.weapon == "blaster"


def test_health_follows_the_profile_and_keeps_its_id_while_it_is_away():
    for game, heals, wait in (("quake", 25, 20), ("quake2", 10, 30), ("quake3", 25, 35)):
        with void(game) as sim:
            ann, item = join(sim, HERE), sim.spawn("item_health", HERE)
            sim.run(1)
            assert item.id in ann.active
            ann.player.health = 50
            sim.step()
            ann.player.position = AWAY
            sim.run(1)
            assert ann.player.health == 50 + heals and item.id not in ann.active
            assert near(seconds_until(sim, lambda: item.id in ann.active), wait - 1, 0.35)


def test_what_each_kind_of_item_gives():
    cases = [
        ("item_health_mega", {}, "health", 200),
        ("item_health", {"spawnflags": 2}, "health", 200),
        ("item_armor2", {}, "armour", 150),
        ("item_armorInv", {}, "armour", 200),
        ("item_shells", {"spawnflags": 1}, "inventory", {"blaster": 1, "shells": 40}),
        ("ammo_rockets", {"count": 999}, "inventory", {"blaster": 1, "rockets": 100}),
        ("item_key1", {}, "inventory", {"blaster": 1, "silver key": 1}),
        ("Item", {"item": "coin", "count": 3}, "inventory", {"blaster": 1, "coin": 3}),
    ]
    for classname, keys, name, expected in cases:
        with void() as sim:
            ann, bell = join(sim, HERE), sim.spawn("Bell", HERE, targetname="bell")
            sim.spawn(classname, HERE, target="bell", **keys)
            sim.run(0.5)
            assert ann.active[ann.player.id][name] == expected and len(bell.uses) == 1


def test_armour_and_power_ups():
    with void() as sim:
        ann, victim = join(sim, HERE).player, sim.spawn("Sentry", (0, 0, 7))
        ann.armour = 10
        ann.damage(50)
        assert (ann.health, ann.armour) == (60, 0)
        for name in ("item_quad", "item_artifact_invulnerability"):
            sim.spawn(name, HERE, wait=-1)
        sim.step()
        ann.fire()
        assert (ann.damage(50), victim.health) == (0, 440)
        sim.run(30.5)
        assert ann.damage(50) == 50


def test_an_item_drops_to_the_floor_and_a_team_shows_one_at_a_time():
    with yard() as sim:
        (shells,) = cellwright.find(classname="item_shells")
        assert near(shells.physics.absMins.y, FLOOR)
        team = [sim.spawn("ammo_slugs", (x, 0, -9), team="t", wait=1) for x in (-9, -6, -3)]
        ann, seen = join(sim).player, set()
        for _ in range(12):
            (shown,) = [each for each in team if each.physics.linked]
            seen.add(shown)
            ann.inventory, ann.position = {}, (shown.position.x, 0, -9)
            sim.step()
            ann.position = (0, 0, -20)
            sim.run(1.2)
        assert len(seen) > 1
