"""A cell dies, and its heir goes on."""

import cellwright
import ledger
from market import (
    CORNERS, EAST, WEST, assert_in_line, cluster, happenings, kill, outcome, pedlar, until,
)


def test_each_cell_is_restored_within_3_s_as_of_its_last_second():
    for position in CORNERS:
        with cluster() as sim:
            cart = sim.spawn("Cart", position)
            cart.addTimer(0.1, 0.1)
            cart.velocity, cart.alwaysActive, cart.driver = (0, 0, 0.1), True, "bob"
            sim.run(3.5)
            load = cart.load
            assert kill(sim, cart) <= 3
            assert load - 10 <= cart.load <= load + 1
            assert (cart.driver, cart.velocity.z) == ("bob", 0.1)
            load = cart.load
            sim.run(1)
            assert load + 10 <= cart.load <= load + 11
            sim.cluster.check()


def test_a_cell_that_is_paused_past_its_lease_neither_writes_nor_speaks():
    with cluster() as sim:
        ann = sim.join("ann", EAST)
        seller = pedlar(sim, WEST)
        old = sim.cluster.owner_of(seller)
        sim.store.delay = 0.5
        seller.gold = 1
        sim.step()
        old.pause(4)
        until(sim, lambda: sim.cluster.owner_of(seller) not in (old, None))
        assert seller.gold == 100
        seller.gold = 2
        sim.run(4)
        assert not old.is_running
        assert_in_line(sim, ann)
        kill(sim, seller)
        assert seller.gold == 2


def test_what_ended_stays_ended_and_what_rests_is_kept():
    with cluster() as sim:
        carts = [sim.spawn("Cart", WEST, load=n) for n in range(600)]
        sim.run(2)
        for round in range(5):  # each leaves older rows that still have the dead alive
            for cart in carts[round::7]:
                cart.destroy()
            carts[5].load += 1
            sim.run(9)
        carts[6].destroy()
        sim.step()
        expected = {cart.id: cart.load for cart in cellwright.entities.values()}
        kill(sim, carts[5])
        sim.settle()
        assert {cart.id: cart.load for cart in cellwright.entities.values()} == expected


def test_a_checkpoint_writes_only_what_stirred_and_the_journal_stays_small():
    with cluster() as sim:
        carts = [sim.spawn("Cart", (-900, 0, -900)) for _ in range(1000)]
        for cart in carts[:10]:
            cart.addTimer(0.1, 0.1)
            cart.alwaysActive = True
        cell = sim.cluster.owner_of(carts[0])
        sim.run(5)
        before = cell.stats["checkpointed"]
        sim.run(10)
        assert cell.stats["checkpointed"] - before == 100
        for _ in range(700):
            cart = sim.spawn("Cart", (-900, 0, -900))
            cart.later(1.5, cart.destroy)
            sim.step()
        assert cell.stats["journal_rows"] < 450
        sim.run(45)
        assert cell.stats["journal_rows"] < 12


def test_a_change_that_stirs_nothing_is_kept_within_40_s():
    with cluster() as sim:
        cart = sim.spawn("Cart", (-900, 0, -900))
        stops = cart.stops = []
        sim.run(2)
        stops.append("inn")
        sim.run(40)
        kill(sim, cart)
        assert cart.stops == ["inn"]


def test_the_heirs_may_die_at_any_step():
    for ticks in range(11, 18):
        with cluster() as sim:
            ann = sim.join("ann", WEST)
            things = [pedlar(sim, position, goods=[1]) for position in CORNERS]
            sim.run(1)
            sim.store.delay = 0.1
            first = sim.cluster.owner_of(ann.id)
            heir = sim.cluster.owner_of(things[1])
            first.kill()
            sim.step(ticks)
            if sim.cluster.owner_of(things[0]):
                things[0].mood = 7  # which others see, and no checkpoint has
                sim.step()
            heir.kill()
            sim.cluster.check()
            things[0].gold = 5
            assert_in_line(sim, ann)
            assert set(cellwright.entities) == {ann.id, *(each.id for each in things)}
            assert ledger.logouts == []


def test_a_new_cell_inherits_when_all_have_died():
    with cluster() as sim:
        ann = sim.join("ann", WEST)
        carts = [sim.spawn("Cart", position, load=3) for position in CORNERS]
        sim.run(2)
        happenings(ann)
        sim.cluster.add("cell")
        for cell in sim.cluster.cells[:4]:
            cell.kill()
        assert_in_line(sim, ann)
        assert [cart.load for cart in carts] == [3] * 4 and happenings(ann) == []


# ---- Stored entities ----


def test_a_confirmed_trade_outlives_the_checkpoint_before_it():
    with cluster() as sim:
        buyer, seller = pedlar(sim, WEST), pedlar(sim, WEST, goods=list(range(20)))
        for number in range(2):
            sim.run(1.05)
            buyer.mood = 9
            assert outcome(sim, cellwright.ask(buyer.trade, seller))
            kill(sim, buyer, seller)
            assert (buyer.goods, seller.goods[0]) == (list(range(number + 1)), number + 1)
            assert (buyer.gold, seller.gold) == (99 - number, 101 + number)
        assert outcome(sim, buyer.writeToDB())


def test_an_unconfirmed_trade_is_whole_or_not_at_all():
    results = set()
    for ticks in range(6):
        with cluster() as sim:
            buyer, seller = pedlar(sim, WEST), pedlar(sim, WEST, goods=[1])
            sim.store.delay = 0.3
            cellwright.ask(buyer.trade, seller)
            sim.step(ticks)
            kill(sim, buyer, seller)
            results.add((buyer.gold, len(buyer.goods), seller.gold, len(seller.goods)))
    assert results == {(100, 0, 100, 1), (99, 1, 101, 0)}


def test_a_row_is_live_once_whatever_became_of_it():
    with cluster() as sim:
        kept, released, deleted = (pedlar(sim, WEST) for _ in range(3))
        ids = [each.databaseID for each in (kept, released, deleted)]
        released.destroy()
        assert outcome(sim, cellwright.deleteFromDB(deleted))
        kill(sim, kept)
        sim.settle()
        assert {each.databaseID for each in cellwright.entities.values()} == {ids[0], 0}
        found = []
        for id in ids:
            cellwright.loadEntity("Pedlar", id, lambda entity, id, was_live: found.append(was_live))
        until(sim, lambda: len(found) == 3)
        assert sorted(found) == [False, False, True]
        assert sorted(each.databaseID for each in cellwright.entities.values()) == [0, *ids[:2]]


def test_a_claim_follows_its_entity_and_outlives_the_cell_that_it_left():
    with cluster() as sim:
        seller = pedlar(sim, EAST)
        former = sim.cluster.owner_of(seller)
        seller.gold, seller.position = 7, WEST
        sim.step(2)
        former.kill()
        sim.cluster.check()
        seller.goods.append(1)
        assert outcome(sim, seller.writeToDB())
        kill(sim, seller)
        assert (seller.gold, seller.goods) == (7, [1])


# ---- Clients ----


def test_a_client_keeps_its_entities_and_hears_only_what_differs():
    with cluster(latency=0.05, jitter=0.02, loss=0.1, reorder=0.2) as sim:
        ann = sim.join("ann", WEST)
        same, afar, ended = (sim.spawn("Cart", place) for place in (WEST, EAST, EAST))
        sim.settle()
        sim.run(2)
        sim.store.delay = 5  # so that no checkpoint has what follows
        undone, unborn = sim.spawn("Cart", WEST), sim.spawn("Cart", WEST)
        undone.destroy()
        ann.player.mood = 3
        ann.player.client.hear(1)
        sim.settle()
        happenings(ann)
        sim.cluster.owner_of(ann.id).kill()
        sim.store.delay = 0
        afar.load = 5
        ended.destroy()
        sim.run(8)
        assert sorted(happenings(ann)) == sorted([
            ("set", ann.id), ("set", afar.id), ("leave", ended.id), ("leave", unborn.id),
        ])
        ann.player.client.hear(2)
        ann.call(ann.id, "note", 1)
        assert_in_line(sim, ann)
        assert (happenings(ann), ledger.notes, ledger.logouts) == ([("call", ann.id)], [1], [])
        assert same.id in ann.active


def test_calls_to_a_lost_cell_may_be_lost_and_are_never_repeated():
    with cluster(latency=0.05, loss=0.1) as sim:
        ann = sim.join("ann", WEST)
        for number in range(60):
            ann.call(ann.id, "note", number)
            if number == 20:
                sim.cluster.owner_of(ann.id).kill()
            sim.step()
        sim.settle()
        assert ledger.notes == sorted(set(ledger.notes))
        assert set(range(60)) - set(ledger.notes) <= set(range(15, 40))


def test_a_restored_player_is_put_back_and_can_move_and_drive():
    with cluster(latency=0.05) as sim:
        ann = sim.join("ann", WEST)
        sim.run(2)
        sim.cluster.owner_of(ann.id).kill()
        ann.move((-20, 0, -20))
        assert_in_line(sim, ann)
        assert tuple(ann.player.position) == WEST
        ann.player.physics.moveType = "walk"
        floor = sim.spawn("Cart", (-40, -1.01, -15))
        floor.physics.mins, floor.physics.maxs = (-30, -1, -5), (30, 1, 5)
        floor.physics.solid = "box"
        ann.drive((-2, 0, 0))
        sim.run(2)
        kill(sim, ann.id)
        x = ann.player.position.x
        sim.run(3)
        assert x - 7 < ann.player.position.x < x - 4


def test_what_was_hidden_from_a_player_stays_hidden():
    with cluster() as sim:
        ann = sim.join("ann", WEST)
        secrets = [sim.spawn("Cart", place) for place in (WEST, EAST)]
        sim.step()
        for secret in secrets:
            secret.hideFrom(ann.player)
        sim.run(2)
        happenings(ann)
        kill(sim, ann.id)
        sim.run(3)
        assert happenings(ann) == [] and set(ann.active) == {ann.id}


def test_a_player_whom_no_checkpoint_had_is_logged_in_again():
    with cluster() as sim:
        cart = sim.spawn("Cart", (15, 0, 15))
        sim.run(2)
        sim.store.delay = 0.4
        ann = sim.join("ann")
        first = ann.id
        sim.cluster.owner_of(first).kill()
        sim.store.delay = 0
        until(sim, lambda: ann.id not in (0, first))
        sim.run(5)  # until the ghosts of the first have gone
        assert_in_line(sim, ann)
        assert set(ann.active) == {cart.id, ann.id}
        assert [event for event in happenings(ann) if event[1] == cart.id] == [("enter", cart.id)]


def test_a_player_who_left_meanwhile_is_let_go():
    with cluster() as sim:
        ann = sim.join("ann", WEST)
        id, ann.player.gold = ann.id, 42
        sim.run(2)
        sim.cluster.owner_of(id).kill()
        ann.disconnect()
        until(sim, lambda: ledger.logouts == [id], 3)
        assert sim.join("ann").player.gold == 42


def test_an_outage_of_the_store_pauses_all_and_loses_nothing():
    with cluster() as sim:
        ann = sim.join("ann", WEST)
        seller = pedlar(sim, WEST, goods=[1])
        sim.store.failure = "it is restarting"
        ann.call(ann.id, "buy", seller.id)
        ann.player.position = EAST
        sim.run(8)
        assert ledger.confirmed == []
        sim.store.failure = None
        assert_in_line(sim, ann)
        assert ledger.confirmed == [(ann.id, 1)] and len(sim.cluster.cells) == 4
