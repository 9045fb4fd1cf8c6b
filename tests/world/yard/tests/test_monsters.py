from math import pi

import cellwright
from yard import entered, join, near, seconds_until, void, yard

HERE = (0, 0, 0)


def test_each_monster_notices_chases_and_attacks_with_or_without_a_level():
    healths = {"Monster": 100, "monster_army": 30, "monster_soldier_ss": 40, "monster_tank": 750}
    healths |= {"monster_knight": 75, "monster_dog": 25, "monster_ogre": 200}
    for world in (void, yard):
        for name, health in healths.items():
            with world() as sim:
                ann, monster = join(sim, (-20, 0, 0)), sim.spawn(name, (-20, 0, 22))
                assert (name, monster.health) == (name, health)
                seconds_until(sim, lambda: ann.player.health < 100, 20)
                assert monster.enemy is ann.player
                assert name == "monster_tank" or monster.position.z < 20


def test_it_does_not_notice_through_a_wall_from_afar_or_from_behind_in_ambush():
    with yard() as sim:
        ann = join(sim, (-20, 0, 25))
        monsters = [
            sim.spawn("Monster", (-20, 0, 35)),
            sim.spawn("Monster", (-20, 0, -15)),
            sim.spawn("Monster", (-20, 0, 15), (0, 0, pi), spawnflags=1),
        ]
        sim.run(2)
        assert [monster.enemy for monster in monsters] == [None] * 3
        monsters[0].use(None, ann.player)
        assert monsters[0].enemy is ann.player


def test_it_forgets_an_enemy_who_logs_out():
    with void(dormancy=False) as sim:
        ann, monster = join(sim, HERE), sim.spawn("Monster", (0, 0, 25))
        sim.run(1)
        assert monster.activity == "chase"
        ann.disconnect()
        sim.run(2)
        assert (monster.enemy, monster.activity, monster.velocity.length) == (None, "stand", 0)


def test_pain_death_and_a_corpse_that_goes_after_30_seconds():
    with void() as sim:
        ann, bell = join(sim, (0, 0, 50)), sim.spawn("Bell", HERE, targetname="bell")
        soldier = sim.spawn("Soldier", HERE, target="bell")
        soldier.damage(10, ann.player)
        assert (soldier.activity, soldier.enemy) == ("pain", ann.player)
        soldier.damage(25, ann.player)
        sim.step(5)
        assert ann.active[soldier.id]["activity"] == "dead" and bell.uses[0][1] is ann.player
        assert not cellwright.trace((0, -0.5, -2), (0, -0.5, 2), mask=cellwright.MASK_PLAYER).hit
        assert near(seconds_until(sim, lambda: soldier.isDestroyed), 29.5)
        assert not entered(ann, "Gib")


def test_overkill_gibs_the_living_and_the_dead():
    with void() as sim:
        ann = join(sim, (0, 0, 50))
        living, dead = sim.spawn("Soldier", HERE), sim.spawn("Soldier", (3, 0, 0))
        dead.damage(30)
        living.damage(100)
        dead.damage(50)
        sim.settle()
        assert living.isDestroyed and dead.isDestroyed and len(entered(ann, "Gib")) == 8


def test_it_patrols_its_corners():
    with yard(dormancy=False) as sim:
        sim.spawn("path_corner", (-20, 0, 6), targetname="a", target="b")
        sim.spawn("path_corner", (-26, 0, 6), targetname="b", target="a")
        monster = sim.spawn("Monster", (-20, 0, 0), target="a")
        for place in ((-20, 0, 6), (-26, 0, 6), (-20, 0, 6)):
            seconds_until(sim, lambda: near(monster.position, place, 1), 8)


def test_a_subclass_with_on_think_thinks_for_itself():
    with void() as sim:
        ann, sentry = join(sim, HERE), sim.spawn("Sentry", (0, 0, 5))
        sentry.damage(1, ann.player)
        sim.run(2)
        assert (sentry.thoughts, sentry.health) == (20, 499) and near(sentry.position, (0, 0, 5))
