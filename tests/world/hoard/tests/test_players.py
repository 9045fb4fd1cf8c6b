import cellwright
from cellwright.testing import LoginError, Sim, raises
from hoard import item, outcome, stored

FAREWELL = item("farewell")


def log_out(sim, client):
    client.disconnect()
    while not client.player.isDestroyed:
        sim.step()


def join_as_the_store_slows(sim, name, delay):
    """Its credentials, which need the store too, are checked in good time."""
    import main  # each Sim has its own

    class Slowing(list):
        def append(self, entry):
            if entry == ("login", name):
                sim.store.delay = delay

    usual, main.heard = main.heard, Slowing()
    try:
        return sim.join(name)
    finally:
        main.heard = usual


def test_a_login_under_the_same_name_gets_the_same_player_where_it_was():
    with Sim() as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        id = ann.player.databaseID
        assert ann.player.atSpawn == (False, 0, (0, 0, 0)) and id != bob.player.databaseID
        ann.player.gold, ann.player.mood, ann.player.position = 33, "glad", (700, 1, 5)
        log_out(sim, ann)
        for is_restarted in (False, True):
            if is_restarted:
                sim.restart()
                assert bob.reason == "the server is shutting down"
            ann = sim.join("ann")
            assert ann.player.atSpawn == (True, 33, (700, 1, 5))
            assert (ann.player.databaseID, ann.player.mood) == (id, "")
            assert ann.player.bag == [FAREWELL] * (1 + is_restarted)
            sim.settle()
            assert ann.active[ann.player.id]["gold"] == 33
            assert tuple(ann.active[ann.player.id]["position"]) == (700, 1, 5)
        assert sim.join("bob").player.gold == 10


def test_a_player_outlasts_a_crash():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.player.gold = 11
        sim.run(1)
        sim.restart(crash=True)
        assert ann.reason is not None
        ann = sim.join("ann")
        sim.settle()
        assert (ann.player.gold, ann.player.bag) == (11, [])


def test_a_player_returns_to_its_instance_only_while_that_lasts():
    with Sim() as sim:
        for fate in ("lasts", "destroyed", "restarted"):
            ann, dungeon = sim.join("ann"), cellwright.createSpace()
            ann.player.teleport(sim.spawn("Spark", (0, 0, 0), space=dungeon), (4, 0, 4), (0, 0, 0))
            log_out(sim, ann)
            if fate == "destroyed":
                cellwright.destroySpace(dungeon)
            elif fate == "restarted":
                sim.restart()
                while cellwright.createSpace() < dungeon:
                    pass
            ann = sim.join("ann")
            wanted = (dungeon, (4, 0, 4)) if fate == "lasts" else (1, (0, 0, 0))
            assert (ann.player.spaceID, tuple(ann.player.position)) == wanted, fate
            log_out(sim, ann)


def test_F34_a_login_straight_after_a_logout_waits_for_the_last_save():
    with Sim() as sim:
        ann = sim.join("ann")
        sim.store.delay = 3
        ann.player.gold = 20
        sim.step(2)
        ann.player.gold = 30
        log_out(sim, ann)
        since = cellwright.time()
        ann = sim.join("ann")
        assert (ann.player.gold, ann.player.bag) == (30, [FAREWELL])
        assert cellwright.time() - since >= 3
        sim.store.delay, ann.player.gold = 0, 40
        sim.run(5)
        sim.restart(crash=True)
        assert sim.join("ann").player.gold == 40


def test_a_login_that_the_store_keeps_waiting_is_refused_and_holds_nothing():
    with Sim() as sim:
        log_out(sim, sim.join("ann"))
        with raises(LoginError, "did not give this player in time"):
            join_as_the_store_slows(sim, "ann", 40)
        sim.store.delay = 0
        sim.run(45)
        assert sim.join("ann").player.wasLoaded


def test_a_login_is_refused_while_the_store_fails():
    with Sim() as sim:
        ann = sim.join("ann")
        sim.store.failure, ann.player.gold = "disk full", 12
        sim.run(1)
        with raises(LoginError, "cannot reach"):
            sim.join("bob")
        assert ann.reason is None


def test_a_second_login_takes_over_the_live_player():
    with Sim() as sim:
        first = sim.join("ann")
        assert sim.join("ann").player is first.player
        assert len(cellwright.find(type="Hero")) == 1


def test_a_script_can_load_an_absent_player_who_then_logs_in():
    with Sim() as sim:
        log_out(sim, sim.join("ann"))
        absent = outcome(sim, cellwright.loadEntity("Hero", "ann"))
        absent.gold += 5
        assert sim.join("ann").player.gold == 15 and absent.isDestroyed


def test_a_deleted_player_starts_anew():
    with Sim() as sim:
        log_out(sim, sim.join("ann"))
        assert outcome(sim, cellwright.deleteFromDB("Hero", "ann"))
        assert not sim.join("ann").player.wasLoaded


def test_a_player_that_is_deleted_and_written_again_keeps_its_login():
    with Sim() as sim:
        ann = sim.join("ann")
        cellwright.deleteFromDB(ann.player)
        ann.player.gold = 1
        assert outcome(sim, ann.player.writeToDB())
        sim.restart()
        assert sim.join("ann").player.gold == 1


def test_a_players_mailbox_finds_an_entity_that_loads_at_start():
    with Sim() as sim:
        sim.join("ann").player.guild = stored(sim, "Guild", name="owls")
        sim.restart()
        assert sim.join("ann").player.guild.name == "owls"
