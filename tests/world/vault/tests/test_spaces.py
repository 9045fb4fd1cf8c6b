"""A cluster cannot save the default space, so those that do name one cell."""

import cellwright
from cellwright import SaveError
from cellwright.gameplay.state import state
from cellwright.saves import spaces
from cellwright.testing import Sim, raises
from vault import answer, chests


def test_saves_are_kept_in_the_store_by_name():
    with Sim(cells=1) as sim:
        chest = sim.spawn("Chest", (1, 2, 3), gold=5)
        cellwright.setSpaceData(1, "sky", "clear")
        heard = []
        assert answer(sim, cellwright.saveSpace("slot 1", callback=heard.append)) is True
        chest.gold = 6
        sim.spawn("Chest", (0, 0, 0))
        cellwright.setSpaceData(1, "sky", None)
        cellwright.setSpaceData(1, "wind", "high")
        assert answer(sim, cellwright.loadSpace("slot 1", callback=heard.append)) == 1
        assert [(each.gold, each.position) for each in chests()] == [(5, (1, 2, 3))]
        assert cellwright.spaceData(1) == {"sky": "clear"}
        assert chest.isDestroyed and chest.log == ["made"]
        assert answer(sim, cellwright.loadSpace("slot 1", 0)) == 2 and len(chests(2)) == 1

        assert answer(sim, cellwright.listSaves()) == ["slot 1"]
        assert answer(sim, cellwright.deleteSave("slot 1")) is True
        with raises(SaveError, "cannot load 'slot 1'"):
            answer(sim, cellwright.loadSpace("slot 1", callback=heard.append))
        assert heard == [True, 1, None] and len(chests()) == 1


def test_bad_arguments_are_refused_at_once():
    with Sim():
        for name in ("", "a\nb", "x" * 256):
            with raises(ValueError):
                cellwright.saveSpace(name)
        with raises(ValueError):
            cellwright.saveSpace("slot", 9)
        with raises(TypeError):
            cellwright.loadSpace(3)


def test_a_save_that_a_callback_asks_for_holds_the_end_of_that_tick():
    with Sim(cells=1) as sim:
        chest = sim.spawn("Chest", (0, 0, 0))
        cellwright.later(None, 0, cellwright.saveSpace, "slot")
        chest.later(0, chest.note, "after")
        sim.step()
        chest.note("too late")
        answer(sim, cellwright.loadSpace("slot"))
        assert chests()[0].log == ["made", ("after",), "restored"]


def test_players_and_stored_entities_are_never_doubled():
    with Sim(cells=1) as sim:
        ann = sim.join("ann", scripts=False).player
        chest, stored = sim.spawn("Chest", (0, 0, 0)), sim.spawn("Chest", (1, 0, 0))
        answer(sim, stored.writeToDB())
        chest.friend, chest.known = stored, [ann, stored]
        answer(sim, cellwright.saveSpace("slot"))
        stored.gold = 9
        answer(sim, cellwright.loadSpace("slot"))
        (chest,) = [each for each in chests() if each is not stored]
        assert (len(cellwright.entities), stored.gold) == (3, 9)
        assert (chest.friend, chest.known) == (stored, [ann, stored])


def test_a_run_knows_its_own_saves_only_while_the_store_has_them():
    with Sim() as sim:
        chest = sim.spawn("Chest", (0, 0, 0))
        outsider = cellwright.spawn("Chest", (0, 0, 0), space=cellwright.createSpace())
        chest.known = outsider
        for gold in range(20):
            chest.gold = gold
            cellwright.saveSpace("auto")
            cellwright.saveSpace(f"once {gold}")
            last = cellwright.deleteSave(f"once {gold}")
            sim.step()
        answer(sim, last)
        assert {name: len(made) for name, made in state.saves_made.items()} == {"auto": 1}
        answer(sim, cellwright.loadSpace("auto"))
        assert (chests()[0].gold, chests()[0].known) == (19, outsider)


def test_a_player_is_found_by_name_in_another_run_or_else_has_left():
    with Sim(cells=1) as sim:
        chest = sim.spawn("Chest", (0, 0, 0))
        trap = chest.addProximity(5)
        chest.known = [sim.join(name, scripts=False).player for name in ("ann", "bob")]
        chest.friend = chest.known[1]
        sim.step(2)
        chest.log.clear()
        data = spaces.save(1)
    with Sim(cells=1) as sim:
        bob = sim.join("bob", scripts=False).player
        spaces.load(data)
        sim.step(3)
        (chest,) = chests()
        assert chest.known[0].isDestroyed and chest.known[1] is chest.friend is bob
        assert chest.log == ["restored", ("leave", chest.known[0], trap)]
    with Sim(cells=1) as sim:
        spaces.load(data)
        sim.step()
        assert chests()[0].log[-1] == ("witnessed", False)


def test_copies_of_one_instance_each_keep_their_timers_traps_and_calls():
    with Sim() as sim:
        space = cellwright.createSpace()
        chest = sim.spawn("Chest", (0, 0, 0), space=space)
        chest.timer, chest.trap = chest.addTimer(1, 0, "ring"), chest.addProximity(5)
        chest.call = chest.later(1, chest.note, "call")
        data = spaces.save(space)
        cancelled, kept = (chests(spaces.load(data))[0] for _ in range(2))
        assert len({space, cancelled.spaceID, kept.spaceID}) == 3
        assert cancelled.delTimer(cancelled.timer) and cancelled.cancel(cancelled.trap)
        assert cellwright.cancelLater(cancelled.call) and not cancelled.delTimer(cancelled.timer)
        guests = [sim.spawn("Chest", (1, 0, 0), space=e.spaceID) for e in (chest, kept, cancelled)]
        sim.run(1)
        assert cancelled.log == ["made", "restored"]
        for each, guest in zip((chest, kept), guests):
            wanted = [("enter", guest, each.trap), ("call",), ("timer", each.timer, "ring")]
            assert each.log[-3:] == wanted


def test_an_empty_world_takes_the_saves_clock_and_any_other_shifts_the_save():
    with Sim(cells=1) as sim:
        sim.run(100)
        chest = sim.spawn("Chest", (0, 0, 0))
        chest.openedAt, chest.nextThink = 99.0, 103
        data = spaces.save(1)
    with Sim(cells=1) as sim:
        rang = []
        cellwright.later(None, 2, rang.append, "later")
        sleeper = cellwright.startTask(cellwright.sleep(2))
        spaces.load(data)
        assert (cellwright.time(), chests()[0].openedAt, chests()[0].nextThink) == (100, 99, 103)
        assert (chests()[0].id, sim.stats["ticks"]) == (chest.id, 0)
        sim.run(1.9)
        assert not rang and not sleeper.done()
        sim.run(0.1)
        assert rang and sleeper.done()
        spaces.load(data)  # the clock never goes back
        assert (cellwright.time(), chests()[0].openedAt, chests()[0].nextThink) == (102, 101, 105)
        chests()[0].velocity = (1, 0, 0)
        ann = sim.join("ann", scripts=False)
        sim.settle()
        assert abs(ann.active[chest.id]["position"][0] - chests()[0].position.x) < 0.2


def test_a_save_that_does_not_fit_leaves_the_world_as_it_was():
    with Sim(cells=1) as sim:
        for _ in range(9):
            sim.spawn("Chest", (0, 0, 0))
        data = spaces.save(1)
    with Sim(settings={"max_entities": 10, "max_clients": 2}, cells=1) as sim:
        chest = sim.spawn("Chest", (0, 0, 0))
        with raises(SaveError, "it holds 9 entities, and the world has room for 8"):
            spaces.load(data)
        assert chests() == [chest]
