"""What an author who knows only the callbacks' names would write."""

import cellwright
from cellwright.testing import Sim
from yard import join, near, placed, seconds_until, void, yard

HERE = (0, 0, 0)


def test_a_subclass_may_call_super_in_callbacks_that_its_stock_class_lacks():
    with void() as sim:
        imp, door = sim.spawn("Imp", (0, 0, 8)), sim.spawn("Door", (50, 0, 0))
        ann = join(sim, HERE)
        imp.addTimer(0.5)
        seconds_until(sim, lambda: ann.player.health < 100, 5)
        assert imp.activity == "attack" and imp.enemy is ann.player
        imp.damage(imp.health)
        sim.run(3)
        assert imp.activity == "dead" and ann.player.health == 90
        heard = imp.heard
        imp.destroy()
        assert heard == {"onThink", "onTick", "onTimer", "onDestroy"}
        assert not hasattr(door, "onTick") and not hasattr(imp, "onMove")


def test_a_player_put_in_or_against_a_button_presses_it():
    for gap, is_pressed in ((-0.4, True), (0, True), (0.1, False)):
        for way in ("join", "assign", "teleport"):
            with yard() as sim:
                button = placed("button")
                point = (button.position.x, 0, button.physics.absMins.z - 0.5 - gap)
                player = join(sim, point if way == "join" else (45, 0, -5)).player
                if way == "assign":
                    player.position = point
                elif way == "teleport":
                    player.teleport(None, point, HERE)
                sim.step(2)
                assert (button.phase != "closed") == is_pressed, (gap, way)


def test_a_projectile_with_no_owner_leaves_the_actor_in_which_it_starts():
    with void() as sim:
        ann, bob = join(sim, HERE), join(sim, (0, 0, 40), "bob")
        rocket = sim.spawn("Rocket", ann.player.position)
        sim.run(1)
        assert near(rocket.position, (0, 0, 900 / 32)) and ann.player.health == 100
        sim.run(1)
        assert rocket.isDestroyed and bob.player.health <= 0


def test_find_matches_a_key_that_no_property_took():
    with yard() as sim:
        sim.spawn("Door", HERE)
        assert cellwright.find(name="button") == [placed("button")]
        assert cellwright.find(name="Button") == cellwright.find(name=7) == []


def test_a_placed_point_entity_that_wants_touches_gets_them():
    with Sim(settings={"level": "levels/links.tmx"}) as sim:
        [wire] = cellwright.find(type="Tripwire")
        ann = join(sim, wire.position + (0.8, 0, 0))
        sim.step(2)
        assert not wire.touches
        ann.player.position = wire.position + (0.7, 0, 0)
        sim.step(2)
        assert wire.touches


def test_a_tiled_link_by_id_reaches_an_object_that_has_another_name():
    for relay, door in (("byId", "gate"), ("byName", "gate"), ("toNamed", "hatch")):
        with Sim(settings={"level": "levels/links.tmx"}) as sim:
            placed(relay).use()
            sim.step()
            assert cellwright.find(phase="opening") == [placed(door)]


def test_a_player_of_no_stock_type_takes_items_opens_doors_and_is_shot():
    with void(player="Guest") as sim:
        sim.spawn("item_health", HERE)
        door, ann = sim.spawn("Door", (20, 0, 0)), join(sim, HERE)
        sim.step(2)
        assert ann.player.health == 75
        ann.player.position = (18, 0, 0)
        sim.step(2)
        assert door.phase == "opening"
        sim.spawn("Soldier", (10, 0, 0))
        seconds_until(sim, lambda: ann.player.health < 75, 5)


def test_a_teleporter_takes_a_box_of_no_size():
    with void() as sim:
        sim.spawn("info_teleport_destination", (30, 0, 0), targetname="there")
        sim.spawn("trigger_teleport", HERE, target="there")
        speck = sim.spawn("Bell", HERE, alwaysActive=True)
        speck.physics.solid = "box"
        sim.step(2)
        assert near(speck.position.x, 30)


def test_a_player_of_no_stock_type_presses_a_button():
    with yard(player="Guest") as sim:
        button = placed("button")
        join(sim, (button.position.x, 0, button.physics.absMins.z - 0.4))
        sim.step(2)
        assert button.phase != "closed"
