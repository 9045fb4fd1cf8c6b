import cellwright
from cellwright.testing import Sim, raises


def base(sim, code):
    """Runs statements among the names of the base's main.py, and gives the last one's value."""
    *statements, last = code.split("; ")
    names = "vars(__import__('main'))"
    sim.base.eval(f"exec({'; '.join(statements)!r}, {names})")
    return sim.base.eval(f"eval({last!r}, {names})")


def answer(sim, code):
    """What `hear` is next given."""
    base(sim, f"heard.clear(); {code}; None")
    for _ in range(200):
        if heard := base(sim, "heard"):
            return heard[0]
        sim.step()
    raise AssertionError("there was no answer")


def log_out(sim, client):
    client.disconnect()
    while base(sim, "any(each.className == 'Hero' for each in cellwright.entities.values())"):
        sim.step()


def test_a_login_gets_both_parts_of_the_same_player():
    with Sim() as sim:
        ann = sim.join("ann")
        id = base(sim, "one('Hero').savings = 8; one('Hero').databaseID")
        assert id > 0 and ann.player.atSpawn == (False, 0, (0, 0, 0), id)
        ann.player.gold, ann.player.position = 3, (50, 0, 1)
        log_out(sim, ann)
        for is_restarted in (False, True):
            if is_restarted:
                sim.restart()
            ann = sim.join("ann")
            assert base(sim, "one('Hero').atInit") == (True, 8, 3)
            assert (ann.player.atSpawn, ann.player.stamina) == ((True, 3, (50, 0, 1), id), 7)
            assert ann.active[ann.id]["savings"] == 8


def test_both_parts_outlast_a_crash_a_second_later():
    with Sim() as sim:
        sim.join("ann").player.gold = 3
        base(sim, "one('Hero').savings = 8; None")
        sim.run(1)
        sim.restart(crash=True)
        sim.join("ann")
        assert base(sim, "one('Hero').atInit") == (True, 8, 3)


def test_F34_a_login_straight_after_a_logout_waits_for_both_parts():
    with Sim() as sim:
        ann = sim.join("ann")
        sim.store.delay, ann.player.gold = 3, 1
        sim.step(2)
        ann.player.gold = 2
        base(sim, "one('Hero').savings = 9; None")
        ann.disconnect()
        sim.step()
        assert sim.join("ann").player.gold == 2
        assert base(sim, "one('Hero').atInit") == (True, 9, 2)


def test_a_player_saved_in_an_instance_that_is_gone_returns_to_the_default_space():
    with Sim() as sim:
        for is_restarted in (False, True):
            ann, dungeon = sim.join("ann"), cellwright.createSpace()
            ann.player.teleport(sim.spawn("Chest", (0, 0, 0), space=dungeon), (4, 0, 4), (0, 0, 0))
            log_out(sim, ann)
            if is_restarted:
                sim.restart()
                while cellwright.createSpace() < dungeon:
                    pass
            else:
                cellwright.destroySpace(dungeon)
            ann = sim.join("ann")
            assert (ann.player.spaceID, tuple(ann.player.position)) == (1, (0, 0, 0))
            log_out(sim, ann)


def test_a_write_from_either_part_is_confirmed_only_with_both():
    for asker in ("base", "cell"):
        with Sim() as sim:
            base(sim, "cellwright.createEntity('Golem', savings=1).createCellEntity()")
            sim.step()
            [golem] = cellwright.find(type="Golem")
            golem.gold, sim.store.delay, since = 2, 1, cellwright.time()
            if asker == "base":
                assert answer(sim, "one('Golem').writeToDB(hear, True)")[0] is True
            else:
                written = golem.writeToDB(autoLoad=True)
                while not written.done():
                    sim.step()
                assert written.result() is True
            assert cellwright.time() - since >= 1 and golem.databaseID > 0
            sim.restart(crash=True)
            assert base(sim, "one('Golem').savings, one('Golem').cellData['gold']") == (1, 2)
            assert base(sim, "heard") == [("start", 1)]


def test_a_write_that_crosses_the_end_of_the_cell_part_has_its_last_values():
    with Sim() as sim:
        base(sim, "cellwright.createEntity('Golem').createCellEntity()")
        sim.step()
        [golem] = cellwright.find(type="Golem")
        golem.gold = 6
        golem.destroy()
        assert answer(sim, "one('Golem').writeToDB(hear, True)")[0] is True
        sim.restart(crash=True)
        assert base(sim, "one('Golem').cellData['gold']") == 6


def test_an_entity_that_never_had_a_cell_part_is_reloaded_with_its_cell_data():
    with Sim() as sim:
        creation = "golem = cellwright.createEntity('Golem', gold=4, position=(1, 2, 3))"
        ok, id = answer(sim, f"{creation}; golem.writeToDB(hear)")
        assert answer(sim, f"cellwright.lookUpEntityByDBID('Golem', {id}, hear)") == (id,)
        base(sim, "golem.cellData['gold'] = 5; golem.destroy()")
        assert answer(sim, f"cellwright.lookUpEntityByDBID('Golem', {id}, hear)")[0] is True
        for was_live in (False, True):
            loading = f"cellwright.createEntityFromDBID('Golem', {id}, hear)"
            assert answer(sim, loading) == (id, id, was_live)
        base(sim, "one('Golem').createCellEntity()")
        sim.step()
        [golem] = cellwright.find(type="Golem")
        assert (golem.gold, tuple(golem.position), golem.wasLoaded) == (5, (1, 2, 3), False)
        assert answer(sim, "cellwright.createEntityFromDBID('Golem', 0, hear)") == (None, 0, False)


def test_a_clean_shutdown_stores_cell_data():
    with Sim() as sim:
        answer(sim, "golem = cellwright.createEntity('Golem'); golem.writeToDB(hear, True)")
        base(sim, "golem.cellData['gold'] = 5; None")
        sim.restart()
        assert base(sim, "one('Golem').cellData['gold']") == 5


def test_cell_data_that_cannot_be_stored_is_not_confirmed():
    with Sim() as sim:
        creation = "golem = cellwright.createEntity('Golem', gold='much')"
        assert answer(sim, f"{creation}; golem.writeToDB(hear)")[0] is False
        assert "cellData['gold']" in str(sim.errors.pop())
        assert answer(sim, "golem.cellData['gold'] = 1; golem.writeToDB(hear)")[0] is True


def test_destroy_can_delete_store_or_leave_out_the_last_write():
    with Sim() as sim:
        for name in "abc":
            base(sim, f"{name} = cellwright.createEntity('Guild', name='{name}'); None")
        answer(sim, "a.writeToDB(); b.writeToDB(hear)")
        base(sim, "b.savings = c.savings = 1; a.destroy(True); b.destroy(False, False); None")
        base(sim, "c.destroy(writeToDB=True)")
        assert answer(sim, "cellwright.loadEntity('Guild', 'a', hear)")[0] is None
        for name in "bc":
            answer(sim, f"cellwright.loadEntity('Guild', '{name}', hear)")
        found = "{each.name: each.savings for each in cellwright.entities.values()}"
        assert base(sim, found) == {"b": 0, "c": 1}


def test_deleting_a_base_stops_the_storing_of_its_cell_part():
    with Sim() as sim:
        ann = sim.join("ann")
        with raises(ValueError, "only the base"):
            cellwright.deleteFromDB(ann.player)
        with raises(ValueError, "only the base"):
            cellwright.loadEntity("Hero", "ann")
        ann.player.gold = 1
        assert answer(sim, "cellwright.deleteFromDB(one('Hero'), hear)") == (True,)
        assert ann.player.databaseID == 0
        sim.restart()
        assert sim.join("ann").player.atSpawn[:2] == (False, 0)


def test_a_stored_mailbox_keeps_the_part_that_it_names():
    with Sim() as sim:
        base(sim, "golem = cellwright.createEntity('Golem'); golem.createCellEntity()")
        base(sim, "guild = cellwright.createEntity('Guild', guard=golem.cell); None")
        answer(sim, "golem.writeToDB(None, True); guild.writeToDB(hear, True)")
        sim.join("ann")
        base(sim, "one('Hero').guild = guild; None")
        sim.restart()
        sim.join("ann")
        base(sim, "one('Golem').createCellEntity()")
        assert base(sim, "one('Hero').guild is one('Guild')")
        assert base(sim, "one('Guild').guard == one('Golem').cell != one('Golem')")


def test_a_transaction_on_the_base_covers_cell_data():
    with Sim() as sim:
        base(sim, "golem = cellwright.createEntity('Golem'); golem.writeToDB(None, True); None")
        sim.join("ann")
        base(sim, "one('Hero').savings = 5; None")
        with raises(ValueError, "overdrawn"):
            base(sim, "shift(one('Hero'), golem, 6)")
        assert answer(sim, "shift(one('Hero'), golem, 2)") == (True,)
        sim.restart(crash=True)
        sim.join("ann")
        assert base(sim, "one('Hero').savings, one('Golem').cellData['gold']") == (3, 2)


def test_each_role_loads_its_own_at_start_and_the_base_hears_of_failures():
    with Sim() as sim:
        sim.spawn("Chest", (0, 0, 0), gold=2).writeToDB(autoLoad=True)
        answer(sim, "cellwright.createEntity('Guild').writeToDB(hear, True)")
        sim.restart()
        assert [each.gold for each in cellwright.entities.values()] == [2]
        sim.store.failure = "disk full"
        base(sim, "one('Guild').savings = 1; None")
        sim.run(1)
        sim.store.failure = None
        sim.run(10)
        assert base(sim, "heard") == [("start", 1), ("failed",), ("recovered",)]
