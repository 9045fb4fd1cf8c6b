"""Damage, splash, and the projectiles."""

from math import pi

import cellwright
from yard import FLOOR, entered, join, near, seconds_until, void, yard

HERE = (0, 0, 0)
EAST, UP = (0, 0, pi / 2), (0, -pi / 2, 0)


def test_pain_and_death_get_the_details_that_they_ask_for():
    with void() as sim:
        barrel, attacker, blade = (sim.spawn(name, HERE) for name in ("Barrel", "Bell", "Bell"))
        lost = barrel.damage(30, attacker, direction=(1, 0, 0), point=(1, 2, 3), meansOfDeath="cut")
        assert (lost, barrel.health) == (30, 170)
        assert barrel.pains == [(attacker, 30, 30, (1, 2, 3), "cut")]
        barrel.damage(500, attacker, blade)
        barrel.damage(500, attacker, blade)
        assert barrel.deaths == [(blade, attacker, 500)] and barrel.health == 0
        barrel.health = 1
        barrel.damage(1)
        assert len(barrel.deaths) == 2


def test_take_damage_and_max_health():
    with void() as sim:
        barrel, bell = sim.spawn("Barrel", HERE, takeDamage=False), sim.spawn("Bell", HERE)
        assert barrel.damage(10) == bell.damage(10) == 0 and barrel.health == 200
        bell.takeDamage, bell.maxHealth = True, 40
        bell.damage(15)
        assert bell.health == 25


def test_splash_falls_off_spares_whom_it_is_told_and_is_halved_for_the_attacker():
    with void() as sim:
        places = [(1, 0, 0), (0, 3, 0), (0, 0, 4.1), (-1, 0, 0), (0, 0, 1)]
        barrels = [sim.spawn("Barrel", place) for place in places]
        sim.spawn("Bell", HERE).radiusDamage(100, 4, barrels[3], ignore=barrels[4])
        assert [200 - barrel.health for barrel in barrels] == [75, 25, 0, 38, 0]


def test_splash_reaches_whoever_takes_a_rockets_slot():
    with void() as sim:
        sim.spawn("Rocket", HERE).destroy()
        barrel = sim.spawn("Barrel", HERE)
        assert sim.spawn("Bell", HERE).radiusDamage(10, 1) == [barrel]


def test_splash_does_not_pass_a_wall():
    with yard() as sim:
        hidden, exposed = sim.spawn("Barrel", (0, 0, 31.5)), sim.spawn("Barrel", (2, 0, 29.5))
        assert sim.spawn("Bell", (0, 0, 29.5)).radiusDamage(100, 4) == [exposed]
        assert hidden.health == 200


def test_a_long_row_of_barrels_all_goes_up():
    with void() as sim:
        barrels = [sim.spawn("Barrel", (x, 0, 0)) for x in range(300)]
        for barrel in barrels:
            barrel.blast = 1000
        barrels[0].damage(200)
        sim.run(2)
        assert [len(barrel.deaths) for barrel in barrels] == [1] * 300


def test_a_rocket_flies_at_900_units_and_explodes_after_10_seconds():
    for game in ("quake", "quake2", "quake3"):
        with void(game) as sim:
            rocket = sim.spawn("Rocket", HERE, EAST)
            barrel = sim.spawn("Barrel", (280, 1, 0))
            sim.run(1)
            assert near(rocket.position, (28.125, 0, 0))
            assert near(seconds_until(sim, lambda: rocket.isDestroyed), 9)
            assert barrel.pains[0][4] == "rocket splash"


def test_a_rocket_passes_its_owner_and_knocks_its_victim_back():
    with void() as sim:
        ann = join(sim, HERE)
        tank, bystander = sim.spawn("Sentry", (10, 0, 0)), sim.spawn("Sentry", (9, 0, 2))
        rocket = sim.spawn("Rocket", HERE, EAST, owner=ann.player)
        sim.run(3)
        assert rocket.isDestroyed and ann.player.health == 100
        assert tank.health == 400 and 400 < bystander.health < 500
        assert tank.position.x > 10.3 and bystander.position.z > 2.1
        assert tank.velocity.length == 0


def test_each_watcher_gets_an_explosion_once_and_sky_gives_none():
    with yard() as sim:
        ann = join(sim, (0, 0, 10))
        ann.link.loss = 0.3
        skyward = sim.spawn("Rocket", (3, 1, 20), UP)
        sim.run(2)
        assert skyward.isDestroyed and not entered(ann, "Explosion")
        sim.spawn("Rocket", (3, 1, 20))
        sim.run(3)
        bob = join(sim, (5, 0, 10), "bob")
        sim.settle()
        assert (len(entered(ann, "Explosion")), len(entered(bob, "Explosion"))) == (1, 0)
        assert not cellwright.find(type="Explosion")


def test_a_grenade_bounces_and_goes_off_after_two_and_a_half_seconds():
    with yard() as sim:
        grenade, heights = sim.spawn("Grenade", (-20, 0, 20)), []
        while not grenade.isDestroyed:
            heights.append(grenade.position.y)
            last = grenade.position.copy()
            sim.step()
        assert len(heights) == 25 and min(heights) >= FLOOR and last.z < 29
        assert any(a > b < c for a, b, c in zip(heights, heights[1:], heights[2:]))


def test_a_grenade_bursts_on_an_actor():
    with void() as sim:
        victim, grenade = sim.spawn("Sentry", (0, 0, 5)), sim.spawn("Grenade", HERE)
        sim.run(0.5)
        assert grenade.isDestroyed and victim.health < 390


def test_a_target_explosion_waits_hurts_and_fires_its_targets():
    with void() as sim:
        bell, barrel = sim.spawn("Bell", HERE, targetname="bell"), sim.spawn("Barrel", (1, 0, 0))
        sim.spawn("target_explosion", HERE, dmg=88, delay=1, target="bell").use()
        assert near(seconds_until(sim, lambda: barrel.pains), 1)
        assert barrel.health == 200 - 66 and len(bell.uses) == 1
