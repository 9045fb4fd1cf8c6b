"""Trading across borders, and hand-overs whose cells die."""

import itertools
import os
import random

import cellwright
import ledger
from cellwright.testing import Sim, raises
from market import CORNERS, EAST, WEST, assert_in_line, cluster, kill, outcome, pedlar, until

SEEDS = range(*map(int, os.environ.get("CELLWRIGHT_FAILURE_SEEDS", "0:3").split(":")))


def test_a_transaction_refuses_a_ghost_and_gather_brings_it():
    with cluster() as sim:
        buyer, seller = pedlar(sim, WEST), pedlar(sim, EAST, goods=[1, 2])
        home, seen = sim.cluster.owner_of(seller), []

        def careless():
            seen.append(seller.databaseID)
            with raises(cellwright.TransactionError, "is on another cell: bring it here"):
                cellwright.transaction(buyer, seller).__enter__()

        buyer.later(0.1, careless)
        sim.step(2)
        careless()
        assert seen[0] == seen[1] != 0
        before = sim.stats["handovers"]
        buyer.addTimer(0.1, 0, seller.id)
        assert until(sim, lambda: ledger.confirmed) <= 0.5
        until(sim, lambda: sim.cluster.owner_of(seller) == home, 2)
        assert sim.stats["handovers"] == before + 2
        assert outcome(sim, cellwright.ask(buyer.trade, seller))
        assert (buyer.goods, seller.goods, seller.gold) == ([1, 2], [], 102)


def test_of_two_who_gather_each_other_one_succeeds():
    with cluster() as sim:
        a, b = pedlar(sim, WEST, goods=[1]), pedlar(sim, EAST, goods=[2])
        a.addTimer(0.1, 0, b.id)
        b.addTimer(0.1, 0, a.id)
        sim.run(1)
        assert len(ledger.confirmed) == 1


def test_gather_gives_up_on_what_cannot_come():
    with cluster() as sim:
        buyer, seller = pedlar(sim, WEST), pedlar(sim, EAST, goods=[1])
        sim.cluster.owner_of(seller).pause(1)
        trade = cellwright.ask(buyer.trade, seller)
        sim.step()
        seller.destroy()
        assert outcome(sim, trade) is False
    with Sim(cells=1) as sim:
        buyer, seller = pedlar(sim, WEST), pedlar(sim, (9000, 0, 0), goods=[1])
        assert outcome(sim, cellwright.ask(buyer.trade, seller))


def test_an_entity_waits_at_the_border_for_its_callbacks():
    with cluster() as sim:
        seller = pedlar(sim, WEST)
        sim.store.delay = 0.6

        def on_written(ok, entity):
            entity.mood += 1  # which raises on a ghost

        seller.writeToDB(on_written)
        with cellwright.transaction(seller, callback=lambda ok: on_written(ok, seller)):
            seller.gold = 1
        seller.position, home = EAST, sim.cluster.owner_of(seller)
        until(sim, lambda: sim.cluster.owner_of(seller) not in (home, None))
        assert seller.mood == 2


def test_either_side_or_both_may_die_at_any_step_of_a_handover():
    for victims, ticks in itertools.product([(0,), (1,), (0, 1)], range(6)):
        with cluster(ticks) as sim:
            ann = sim.join("ann", WEST)
            movers = [ann.player, pedlar(sim, WEST, goods=[1]), sim.spawn("Cart", WEST, load=4)]
            post = sim.spawn("Cart", EAST)
            sim.run(1.5)
            sim.store.delay = 0.2
            sim.cluster.set_links(latency=0.1, loss=0.2)
            sides = [sim.cluster.owner_of(each) for each in (ann.id, post)]
            for mover in movers:
                mover.position = EAST
            sim.step(ticks)
            for victim in victims:
                sides[victim].kill()
            sim.cluster.check()
            assert_in_line(sim, ann)
            assert set(ann.active) == {post.id, *(each.id for each in movers)}
            assert (movers[1].goods, movers[2].load, ledger.logouts) == ([1], 4, [])
            assert outcome(sim, movers[1].writeToDB())


def somewhere():
    return (random.uniform(-25, 25), 0, random.uniform(-25, 25))


def make_trouble(sim):
    choice, cell = random.random(), random.choice(sim.cluster.cells)
    if choice < 0.6:
        cell.kill()
    elif choice < 0.8:
        cell.pause(random.uniform(0.2, 3))
    elif choice < 0.9:
        cell.cut(random.uniform(0.2, 3))
    else:
        cell.drain()


def test_goods_are_constant_through_kills_pauses_and_loss():
    for seed in SEEDS:
        with cluster(seed, gateways=2, latency=0.04, loss=0.1, reorder=0.1) as sim:
            clients = [sim.join(name, place) for name, place in zip("abc", CORNERS)]
            ids = [pedlar(sim, somewhere(), goods=[n, n + 10]).id for n in range(10)]
            ids += [client.id for client in clients]
            carts = [sim.spawn("Cart", somewhere()).id for _ in range(5)]
            sim.run(1.5)
            sim.cluster.set_links(latency=0.02, jitter=0.02, loss=0.15, reorder=0.1, duplicate=0.1)
            for step in range(600):
                sim.store.delay = random.choice([0, 0, 0.1, 0.2])
                mover, buyer, seller = random.choice(ids + carts), *random.sample(ids, 2)
                if sim.cluster.owner_of(mover):
                    cellwright.entities[mover].position = somewhere()
                if step % 2 and sim.cluster.owner_of(buyer):
                    cellwright.entities[buyer].addTimer(0.1, 0, seller)
                client = random.choice(clients)
                if step % 5 == 0 and client.id != seller:
                    client.call(client.id, "buy", seller)
                if random.random() < 0.03:
                    make_trouble(sim)
                if step == 300:
                    sim.cluster.gateways[0].kill()
                if len(sim.cluster.cells) < 4:
                    sim.cluster.add("cell")
                sim.step()
            sim.run(6)
            sim.cluster.check()
            assert set(cellwright.entities) == set(ids + carts), seed
            traders = [cellwright.entities[id] for id in ids]
            holders = {good: each.id for each in traders for good in each.goods}
            assert sorted(good for each in traders for good in each.goods) == list(range(20)), seed
            assert sum(each.gold for each in traders) == 100 * len(traders), seed
            assert len(ledger.confirmed) > 30 and ledger.logouts == [], seed
            for client in clients:
                assert_in_line(sim, client)

            # What is live is what is stored: it all comes back from the rows.
            sim.store.delay = 0
            sim.run(1)
            sim.cluster.add("cell")
            kill(sim, *ids[:3])
            assert {good: each.id for each in traders for good in each.goods} == holders, seed
