import random

import cellwright
from cellwright import TransactionError, transaction
from cellwright.testing import Sim, raises
from hoard import HERE, by_id, item, outcome, stored


def pair(sim):
    a, b = stored(sim, "Chest", gold=10, bag=[item("rope")]), stored(sim, "Chest", gold=10)
    return a, b, (a.databaseID, b.databaseID)


def sell(a, b):
    b.bag.append(a.bag.pop())
    a.gold, b.gold = a.gold + 3, b.gold - 3


def goods(*chests):
    return [(each.gold, len(each.bag)) for each in chests]


BEFORE, AFTER = [(10, 1), (10, 0)], [(13, 0), (7, 1)]


def test_a_crash_at_any_tick_leaves_all_of_a_trade_or_none_and_all_if_it_was_confirmed():
    seen = []
    for ticks in range(8):
        with Sim() as sim:
            a, b, ids = pair(sim)
            sim.store.delay = 0.3
            with transaction(a, b) as trade:
                sell(a, b)
            sim.step(ticks)
            sim.restart(crash=True)
            seen.append(goods(*by_id(*ids)))
            assert seen[-1] in ([AFTER] if trade.confirmed.done() else [BEFORE, AFTER])
    assert (seen[0], seen[-1]) == (BEFORE, AFTER) and trade.confirmed.result() is True


def test_a_block_that_raises_is_rolled_back_in_memory_for_clients_and_in_the_store():
    with Sim() as sim:
        ann, (a, _, _), told = sim.join("ann"), pair(sim), []
        spark, id = sim.spawn("Spark", HERE, heat=1), a.databaseID
        with raises(KeyError):
            with transaction(a, ann.player, spark, callback=told.append):
                sell(a, ann.player)
                a.mood, spark.heat = "sly", 2
                raise KeyError
        assert goods(a, ann.player) == BEFORE and (a.mood, spark.heat, told) == ("", 1, [False])
        a.bag[0]["count"] = 2
        sim.settle()
        assert (ann.active[a.id]["gold"], ann.active[ann.player.id]["bag"]) == (10, [])
        sim.restart(crash=True)
        assert (by_id(id).gold, by_id(id).bag) == (10, [item("rope", 2)])


def test_storing_deleting_and_destroying_count_only_if_the_block_ends_well():
    for fails in (False, True):
        with Sim() as sim:
            a, b, ids = pair(sim)
            spent = stored(sim, "Chest")
            spent_id = spent.databaseID
            try:
                with transaction(a, b):
                    sell(a, b)
                    a.destroy()
                    deleted = cellwright.deleteFromDB(spent)
                    spent.destroy()
                    written = sim.spawn("Guild", HERE, name="new").writeToDB(autoLoad=True)
                    assert not fails
            except AssertionError:
                pass
            assert [outcome(sim, deleted), outcome(sim, written)] == [not fails] * 2
            assert outcome(sim, cellwright.loadEntity("Chest", ids[0])).wasLoaded
            sim.restart(crash=True)
            assert goods(*by_id(*ids)) == (BEFORE if fails else AFTER)
            assert (by_id(spent_id) is None) != fails
            assert len(cellwright.find(type="Guild")) == (not fails)


def test_an_inner_transaction_is_a_part_of_the_outer():
    with Sim() as sim:
        a, b, _ = pair(sim)
        with raises(KeyError):
            with transaction(a):
                with transaction(a, b) as inner:
                    sell(a, b)
                raise KeyError
        assert goods(a, b) == BEFORE and inner.confirmed.result() is False
        with raises(TransactionError, "one inside it raised"):
            with transaction(a, b):
                sell(a, b)
                with raises(KeyError), transaction(a):
                    raise KeyError
        assert goods(a, b) == BEFORE


def test_a_block_cannot_await():
    async def trade(a, b):
        with transaction(a, b):
            a.gold -= 1
            await cellwright.sleep(1)
            b.gold += 1

    with Sim() as sim:
        a, b, _ = pair(sim)
        cellwright.startTask(trade(a, b))
        assert goods(a, b) == BEFORE
        assert "inside a transaction" in str(sim.errors.pop())


def test_a_block_that_is_open_when_the_tick_ends_is_rolled_back():
    with Sim() as sim:
        a, b, ids = pair(sim)
        with raises(TransactionError, "still open"):
            with transaction(a, b):
                a.gold = 0
                sim.step(3)
        sim.restart(crash=True)
        assert goods(*by_id(*ids)) == BEFORE


def test_an_entity_that_could_not_be_stored_with_the_rest_is_refused():
    with Sim() as sim:
        guild = sim.spawn("Guild", HERE, name="owls")
        with raises(TransactionError, "not stored"), transaction(guild):
            pass
        written = guild.writeToDB()
        with raises(TransactionError, "duplicate"), transaction(guild):
            pass
        outcome(sim, written)
        with transaction(guild) as allowed:
            guild.gold = 1
        assert outcome(sim, allowed.confirmed)


def test_a_taken_identifier_does_not_split_a_trade():
    with Sim() as sim:
        a, b = stored(sim, "Guild", name="a", gold=5), stored(sim, "Guild", name="b")
        ids = a.databaseID, b.databaseID
        with transaction(a, b) as trade:
            a.gold, b.gold, a.name = 0, 5, "b"
        assert outcome(sim, trade.confirmed) is False
        sim.restart(crash=True)
        assert [(each.name, each.gold) for each in by_id(*ids)] == [("a", 0), ("b", 5)]


def test_random_trades_crashes_and_outages_keep_the_total():
    with Sim() as sim:
        ids = [stored(sim, "Chest", gold=100).databaseID for _ in range(6)]
        for _ in range(400):
            a, b = random.sample(by_id(*ids), 2)
            deed = random.random()
            if a is None or b is None:
                for id in ids:
                    cellwright.loadEntity("Chest", id)
            elif deed < 0.3:
                a.gold, b.gold = a.gold - 1, b.gold + 1
            elif deed < 0.8:
                try:
                    with transaction(a, b):
                        a.gold -= 2
                        if deed < 0.35:
                            a.destroy()
                        assert random.random() < 0.7
                        b.gold += 2
                except AssertionError:
                    pass
            elif deed < 0.85:
                a.destroy()
            elif deed < 0.92:
                sim.store.delay = random.choice([0, 0.3])
                sim.store.failure = random.choice([None, None, "disk full"])
            else:
                sim.store.failure = None
                sim.restart(crash=True)
                assert sum(each.gold for each in by_id(*ids)) == 600
            sim.step(random.choice([0, 0, 1]))
        sim.store.failure = None
