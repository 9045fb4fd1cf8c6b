"""From a login to a ranger in the world, with the bots' scripts."""

import journal
import KBEngine
from cellwright.testing import Sim

ENTRIES = "__import__('journal').entries"


def told(side, *who):
    return [entry[1:] for entry in side.eval(ENTRIES) if entry[0] in who]


def test_a_bot_makes_a_ranger_meets_a_wolf_and_travels():
    for seed, loss in (0, 0), (1, 0.2):
        with Sim(seed=seed, latency=0.05, loss=loss, reorder=loss) as sim:
            ann = sim.join("ann", data=b"bots")
            assert sim.base.eval("__import__('KBEngine').getWatcher('places')") == 2
            sim.run(15)
            ranger = ann.player
            assert (ranger.place, ranger.purse.coins, ranger.getViewRadius()) == ("east", 16, 60)
            assert abs(ranger.position.x - 9) < 0.01
            assert [each.className for each in ranger.entitiesInView()] == ["Wolf"]

            assert told(ann, "Account") == [("__init__",), ("set_visits", 1)]
            assert told(ann, "Ranger") == [
                ("onBecomePlayer", True), ("onEnterWorld",), ("onEnterSpace", "spaces/north"),
                ("reached", "wolf", "north", 9),
                ("onLeaveSpace",), ("onEnterSpace", "spaces/east"), ("reached", "wolf", "east", 9)]
            assert told(ann, "Wolf")[:2] == [("onEnterWorld",), ("set_pace", 4)]
            assert told(ann, "Purse") == [("clink", 10)]
            assert told(sim.base, "kbemain", "Account", "Purse") == [
                ("onInit", False), ("onBaseAppReady", True), ("visit", 1, "ann", 6), ("onTimer", 7)]
            assert [entry[1:] for entry in journal.entries if entry[0] == "Ranger"] == [
                ("onEnterSpace",), ("__init__",), ("onEnteredView", "Wolf"),
                ("onLeaveSpace",), ("onEnterSpace",), ("onEnteredView", "Wolf")]


def test_an_entity_counts_as_witnessed_for_15_seconds_more():
    with Sim() as sim:
        ann = sim.join("ann")
        sim.run(10)
        [wolf] = ann.player.entitiesInView()
        ann.disconnect()
        sim.run(14)
        assert wolf.isWitnessed
        journal.entries.clear()
        sim.run(2)
        assert not wolf.isWitnessed and journal.entries == [("Wolf", "onWitnessed", False)]


def test_a_restart_keeps_the_roster_the_place_and_both_sides_of_the_purse():
    with Sim() as sim:
        sim.join("ann")
        sim.run(10)
        sim.restart()
        ann = sim.join("ann")
        sim.run(10)
        assert told(sim.base, "Account", "Ranger") == [("visit", 2, "ann", 0), ("has", 16, 90)]
        assert told(ann, "Ranger")[2] == ("onEnterSpace", "spaces/east")
        assert ann.player is KBEngine.entities[ann.id]


def test_a_space_entity_makes_its_own_space():
    with Sim() as sim:
        cave = sim.base.eval("__import__('KBEngine').createBaseLocally('Cave', {}).id")
        sim.run(0.5)
        assert KBEngine.entities[cave].spaceID != 1


def test_a_reload_runs_on_init_again_and_keeps_wolves_prowling():
    with Sim() as sim:
        sim.run(2)
        sim.reload()
        assert told(sim.base, "kbemain")[-1] == journal.entries[-1][1:] == ("onInit", True)
        wolf = next(each for each in KBEngine.entities.values() if each.className == "Wolf")
        steps = wolf.steps
        sim.run(10)
        assert wolf.steps == steps + 100
