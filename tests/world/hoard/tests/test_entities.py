import cellwright
from cellwright.testing import Sim, raises
from hoard import HERE, by_id, heard, item, outcome, stored


def test_an_entity_is_stored_only_once_it_is_written():
    with Sim() as sim:
        kept, other = sim.spawn("Chest", (1, 2, 3), (0, 0, 1), gold=7), sim.spawn("Chest", HERE)
        assert kept.databaseID == 0
        kept.writeToDB(autoLoad=True)
        id, kept.mood = kept.databaseID, "cross"
        assert id > 0 and other.databaseID == 0 and not kept.wasLoaded
        sim.restart()
        [chest] = cellwright.find(type="Chest")
        assert (chest.databaseID, chest.gold, chest.mood, chest.wasLoaded) == (id, 7, "", True)
        assert (tuple(chest.position), chest.direction[2]) == ((1, 2, 3), 1)
        assert heard() == [("start", 1)]
        assert kept.isDestroyed


def test_a_write_is_confirmed_only_when_it_is_durable():
    with Sim() as sim:
        chest, told = stored(sim, "Chest"), []
        id, sim.store.delay, chest.gold = chest.databaseID, 2, 6
        chest.writeToDB(lambda ok, entity: told.append((ok, entity)))
        sim.run(1.5)
        assert told == []
        sim.restart(crash=True)
        chest = by_id(id)
        assert chest.gold == 5
        chest.gold = 7
        chest.writeToDB(lambda ok: told.append(ok))
        while not told:
            sim.step()
        sim.restart(crash=True)
        assert (told, by_id(id).gold) == ([True], 7)


def test_changes_and_moves_outlast_a_crash_a_second_later():
    with Sim() as sim:
        ids = [stored(sim, "Chest", bag=[item("rope")]).databaseID for _ in range(2)]
        for phase in range(1, 6):
            edited, moved = by_id(*ids)
            sim.step(phase)
            edited.bag[0]["count"] += 1
            edited.notes = {"seen": []}
            sim.step()
            edited.notes["seen"].append(phase)
            edited.gold = phase
            moved.position = (phase, 0, 0)
            sim.run(1)
            sim.restart(crash=True)
            edited, moved = by_id(*ids)
            assert (edited.bag, edited.gold) == ([item("rope", 1 + phase)], phase)
            assert (edited.notes, moved.position.x) == ({"seen": [phase]}, phase)


def test_a_clean_shutdown_stores_everything_with_what_on_stop_did():
    with Sim() as sim:
        guild = stored(sim, "Guild", name="stoppers")
        id, sim.store.delay = guild.databaseID, 60
        guild.gold, guild.position = 40, (9, 0, 0)
        sim.restart()
        assert (by_id(id).gold, by_id(id).position.x) == (41, 9)


def test_a_field_that_is_not_persistent_comes_back_as_its_default():
    with Sim() as sim:
        chest = stored(sim, "Chest", bag=[item("rope", 2, isSelected=1)])
        id = chest.databaseID
        chest.bag.append(item("lamp", isSelected=1))
        sim.step()
        assert chest.bag[1]["isSelected"] == 1
        sim.restart()
        assert by_id(id).bag == [item("rope", 2), item("lamp")]


def test_entities_that_do_not_change_cost_the_store_nothing():
    with Sim(cells=1) as sim:  # a cluster also writes checkpoints
        for _ in range(5):
            stored(sim, "Chest")
        sim.restart()
        chests = cellwright.find(type="Chest")
        before = sim.store.stats["requests"]
        chests[0].gold, chests[1].mood = chests[0].gold, "not persistent"
        sim.spawn("Chest", HERE).gold = 1
        sim.run(2)
        assert sim.store.stats["requests"] == before


def test_a_stored_entity_is_live_at_most_once():
    with Sim() as sim:
        guild, told = stored(sim, "Guild", name="owls", gold=1), []
        id = guild.databaseID
        assert outcome(sim, cellwright.loadEntity("Guild", "owls")) is guild
        guild.gold = 2
        guild.destroy()
        for key in (id, "owls"):
            cellwright.loadEntity("Guild", key, lambda *answer: told.append(answer))
        sim.run(1)
        [again] = cellwright.find(type="Guild")
        assert told == [(again, id, False), (again, id, True)] and again.gold == 2


def test_an_entity_that_is_destroyed_while_it_is_asked_for_is_loaded_anew():
    with Sim() as sim:
        guild = stored(sim, "Guild", name="owls")
        loading = cellwright.loadEntity("Guild", "owls")
        guild.gold = 3
        guild.destroy()
        assert outcome(sim, loading).gold == 3


def test_loading_what_is_not_there_gives_none():
    with Sim() as sim:
        id = stored(sim, "Guild", name="owls").databaseID
        for type, key in [("Guild", "larks"), ("Guild", id + 1000), ("Chest", id)]:
            assert outcome(sim, cellwright.loadEntity(type, key)) is None


def test_loading_at_start_can_be_switched_off():
    with Sim() as sim:
        on, off = stored(sim, "Chest"), stored(sim, "Chest")
        ids = on.databaseID, off.databaseID
        on.writeToDB()
        off.writeToDB(autoLoad=False)
        sim.restart()
        assert [each is not None for each in by_id(*ids)] == [True, False]
        assert outcome(sim, cellwright.loadEntity("Chest", ids[1])).wasLoaded


def test_an_index_finds_entities_without_loading_them():
    with Sim() as sim:
        chests = [stored(sim, "Chest", colour=colour) for colour in ("red", "blue", "blue")]
        ids = [each.databaseID for each in chests]
        chests[1].colour = "red"
        chests[0].destroy()
        sim.step()
        assert outcome(sim, cellwright.lookUp("Chest", colour="red")) == ids[:2]
        assert outcome(sim, cellwright.lookUp("Chest", colour="green")) == []
        assert len(cellwright.entities) == 2


def test_an_identifier_is_unique():
    with Sim() as sim:
        stored(sim, "Guild", name="owls")
        twin = sim.spawn("Guild", HERE, name="owls")
        assert outcome(sim, twin.writeToDB(autoLoad=True)) is False and twin.databaseID == 0
        twin.name = "larks"
        assert outcome(sim, twin.writeToDB(autoLoad=True))
        id, twin.name, twin.gold = twin.databaseID, "owls", 8
        assert outcome(sim, twin.writeToDB()) is False
        sim.restart()
        assert (by_id(id).name, by_id(id).gold) == ("larks", 8)


def test_deleting_by_entity_id_or_name_whether_live_or_not():
    with Sim() as sim:
        guilds = [stored(sim, "Guild", name=name) for name in "abcde"]
        ids = [each.databaseID for each in guilds]
        guilds[3].destroy()
        for what in [(guilds[0],), ("Guild", ids[1]), ("Guild", "c"), ("Guild", "d")]:
            assert outcome(sim, cellwright.deleteFromDB(*what)) is True
        assert outcome(sim, cellwright.deleteFromDB("Guild", "d")) is False
        assert outcome(sim, cellwright.deleteFromDB(guilds[0])) is False
        assert [each.databaseID for each in guilds[:3]] == [0, 0, 0]
        guilds[0].gold = 1
        sim.restart()
        assert [each.name for each in cellwright.find(type="Guild")] == ["e"]


def test_mailboxes_between_stored_entities_come_back():
    with Sim() as sim:
        sim.spawn("Spark", HERE)  # so that the next run numbers them differently
        a, b = stored(sim, "Chest"), stored(sim, "Chest")
        ids = a.databaseID, b.databaseID
        a.friend, b.friend, b.notes = b, a, {"met": [a]}
        sim.restart()
        a, b = by_id(*ids)
        assert (a.friendAtSpawn, b.friendAtSpawn, b.notes) == (b, a, {"met": [a]})


def test_a_stored_mailbox_never_comes_back_as_another_entity():
    with Sim() as sim:
        spark, away = sim.spawn("Spark", HERE), stored(sim, "Chest", autoLoad=False)
        gone = stored(sim, "Chest")
        id = stored(sim, "Chest", autoLoad=False, friend=spark, notes=[away, gone]).databaseID
        cellwright.deleteFromDB(gone)
        sim.restart()
        for _ in range(20):
            sim.spawn("Chest", HERE).writeToDB()
        chest = outcome(sim, cellwright.loadEntity("Chest", id))
        assert (chest.friend, chest.notes) == (None, [None, None])


def test_a_failing_store_keeps_the_world_running_and_tells_the_script():
    with Sim() as sim:
        chest = stored(sim, "Chest")
        id, sim.store.failure, chest.gold = chest.databaseID, "disk full", 6
        written = chest.writeToDB()
        sim.run(2)
        before = sim.store.stats["backlog_bytes"]
        for _ in range(50):
            chest.gold += 1
            sim.step()
        assert not written.done() and sim.store.stats["backlog_bytes"] == before
        assert [each[0] for each in heard()] == ["start", "failed"]
        assert "disk full" in heard()[1][1]
        sim.store.failure = None
        assert outcome(sim, written)
        sim.run(1)
        assert heard()[2:] == [("recovered",)]
        sim.restart(crash=True)
        assert by_id(id).gold == 56


def test_a_callback_that_raises_is_reported_and_the_next_one_runs():
    with Sim() as sim:
        chest = sim.spawn("Chest", HERE)
        chest.writeToDB(lambda ok: 1 / 0)
        assert outcome(sim, chest.writeToDB())
        assert [type(each) for each in sim.errors] == [ZeroDivisionError]
        sim.errors.clear()


def test_wrong_calls_say_what_is_wrong():
    with Sim() as sim:
        chest = sim.spawn("Chest", HERE)
        for error, text, wrong in [
            (TypeError, "callable", lambda: chest.writeToDB(5)),
            (ValueError, "no type 'Box'", lambda: cellwright.loadEntity("Box", 1)),
            (ValueError, "not a database id", lambda: cellwright.loadEntity("Chest", 0)),
            (ValueError, "Identifier", lambda: cellwright.loadEntity("Chest", "oak")),
            (TypeError, "name", lambda: cellwright.loadEntity("Guild", 1.5)),
            (ValueError, "Chest has colour", lambda: cellwright.lookUp("Chest", gold=1)),
            (TypeError, "one indexed property", lambda: cellwright.lookUp("Chest")),
        ]:
            with raises(error, text):
                wrong()
        assert chest.databaseID == 0
        chest.destroy()
        with raises(cellwright.DestroyedError):
            chest.writeToDB()
