"""Entities and players that roam, ride, teleport and end around a corner, over bad links."""

import contextlib
import math
import os
import random

import cellwright
from marches import BAD_LINKS, FAR_EAST, cluster, logged, on_cell_of, scouts

NEAR_SIGHT = {"interest.radius": 50}
TRAP_RANGE = 25
MORE_SEEDS = range(100, 100 + int(os.environ.get("CELLWRIGHT_TURMOIL_SEEDS", 0)))


def spot(chance, reach=90):
    return (chance.uniform(-reach, reach), 0, chance.uniform(-reach, reach))


def disturb(sim, chance, crowd, tick):
    one, deed = chance.choice(crowd), chance.randrange(12)
    if not one.isReal():
        return
    if deed == 0:
        one.position = spot(chance, chance.choice((20, 90, 600)))
    elif deed < 3:
        one.moveToPoint(spot(chance, 40), 30)
    elif deed == 3:
        one.hp += 1
    elif deed == 4:
        one.loot.append(tick)
    elif deed == 5 and chance.random() < 0.2:
        one.tale = str(tick) * chance.choice((1, 3000))
    elif deed == 6:
        vehicle = chance.choice(crowd)
        with contextlib.suppress(ValueError, RuntimeError):
            one.boardVehicle(vehicle) if chance.random() < 0.3 else one.alightVehicle()
    elif deed == 7 and one.className == "Scout" and chance.random() < 0.3:
        one.destroy()
        crowd[crowd.index(one)] = sim.spawn("Scout", spot(chance))
    elif deed == 8:
        one.allClients.count(tick)
    else:
        cellwright.later(one, 0, one.pester, chance.choice(crowd))


def near(one, crowd, radius):
    return {each.id for each in crowd if each is not one and
            math.dist(tuple(each.position), tuple(one.position)) <= radius}


def trapped(one):
    """Those who have entered its trap and not left. The two must alternate."""
    inside = set()
    for what, *details in one.log:
        if what in ("enter", "leave"):
            assert (details[0].id in inside) == (what == "leave")
            inside ^= {details[0].id}
    return inside


def check_view(client, crowd):
    assert client.reason is None
    assert near(client.player, crowd, 45) <= set(client.active)
    for id, seen in client.active.items():
        real = cellwright.entities[id]
        assert (seen["hp"], seen["loot"], seen["tale"]) == (real.hp, list(real.loot), real.tale)
        assert math.dist(seen["position"], tuple(real.position)) < 0.5


def turmoil(seed, kills=0, drains=False):
    chance = random.Random(seed)
    with cluster(seed=seed, near_wrap=seed % 3 == 0, settings=NEAR_SIGHT, latency=0.03,
                 loss=0.1) as sim:
        sim.cluster.set_links(**BAD_LINKS)
        crowd = [sim.spawn("Scout", spot(chance)) for _ in range(12)]
        clients = [sim.join(f"p{i}", spot(chance), scripts=False) for i in range(4)]
        crowd += [each.player for each in clients]
        sim.run(3)
        for _ in range(kills):
            chance.choice(sim.cluster.cells).kill()
            sim.cluster.add()
            sim.run(5)
        sim.cluster.check()
        trappers = list(crowd)
        for each in trappers:
            each.addProximity(TRAP_RANGE)
        for tick in range(300):
            for _ in range(3):
                disturb(sim, chance, crowd, tick)
            if drains and tick % 60 == 30:
                chance.choice(sim.cluster.cells).drain()
                sim.cluster.add()
            sim.step()
        sim.run(3)
        for each in crowd:
            each.halt()
        sim.run(8)
        sim.cluster.check()
        sim.settle()

        assert sim.stats["handovers"] > 30
        for client in clients:
            check_view(client, crowd)
        for one in crowd:
            assert sorted(number for number, in logged(one, "tell")) == one.told
            assert one not in trappers or trapped(one) == near(one, crowd, TRAP_RANGE)
            watchers = [each for each in clients if one.id in each.active and each.id != one.id]
            assert one.isWitnessed == bool(watchers)
            known = on_cell_of(sim, one, lambda: set(cellwright.entities.keys()))
            assert near(one, crowd, 45) <= known <= {each.id for each in crowd}


def test_all_agree_after_turmoil():
    for seed in (*range(4), *MORE_SEEDS):
        turmoil(seed)


def test_no_call_is_lost_while_restored_entities_roam_and_cells_drain():
    for seed in (*range(3), *MORE_SEEDS):
        turmoil(seed, kills=1, drains=True)


def test_a_ghost_goes_though_the_cell_that_should_have_said_so_has_died():
    for seed in range(12):
        with cluster(seed=seed, settings=NEAR_SIGHT) as sim:
            walker, onlooker, host = scouts(sim, (-1, 0, 20), (-10, 0, -20), (30, 0, 20))
            sim.run(2)
            taker = sim.cluster.owner_of(host)
            sim.cluster.set_links(loss=0.6)
            walker.position = (5, 0, 20)
            while sim.cluster.owner_of(walker) != taker:
                sim.step()
            walker.position = (500, 0, 20)
            sim.cluster.set_links(loss=1)
            sim.run(1.5)
            taker.kill()
            sim.cluster.set_links(loss=0)
            sim.run(10)
            seen = on_cell_of(sim, onlooker, lambda: onlooker.entitiesInRange(60))
            assert (walker in seen) == (walker.position.x < 100)


def test_news_of_ghosts_stops_piling_up_in_a_long_outage():
    with cluster(settings=NEAR_SIGHT) as sim:
        busy, onlooker = scouts(sim, (-10, 0, 20), (10, 0, 20))
        sim.cluster.set_links(loss=1)
        totals = []
        for _ in range(40):
            busy.loot.append(len(totals))
            sim.run(1)
            totals.append(sim.stats["ghost_bytes"])
        assert totals[20] < totals[21] and totals[32] == totals[-1]
        sim.cluster.set_links(loss=0)
        sim.run(2)
        assert on_cell_of(sim, onlooker, lambda: list(busy.loot)) == list(range(40))


def test_a_trap_that_is_teleported_away_hears_those_in_it_leave():
    with cluster(settings=NEAR_SIGHT) as sim:
        trapper, other = scouts(sim, (-500, 0, 20), (-503, 0, 20))
        trapper.addProximity(10)
        sim.run(1)
        trapper.position = FAR_EAST
        sim.run(2)
        assert logged(trapper, "enter") == logged(trapper, "leave") == [(other,)]


def test_a_trap_on_its_way_hears_of_one_who_is_destroyed_meanwhile():
    with cluster(settings=NEAR_SIGHT) as sim:
        trapper, other = scouts(sim, (-1, 0, -1), (-1, 0, 1))
        trapper.addProximity(10)
        sim.run(1)
        trapper.position = (4, 0, -1)
        other.destroy()
        sim.run(2)
        assert logged(trapper, "leave") == [(other,)]


def test_a_wide_trap_keeps_those_in_it_as_it_crosses():
    with cluster(settings=NEAR_SIGHT) as sim:
        trapper, other = scouts(sim, (-5, 0, 20), (-300, 0, 20))
        trapper.addProximity(400)
        trapper.moveToPoint((20, 0, 20), 10)
        sim.run(10)
        assert sim.cluster.owner_of(trapper) != sim.cluster.owner_of(other)
        assert logged(trapper, "enter", "leave") == [(other,)]


def test_a_client_has_its_player_as_soon_as_it_joins():
    for seed in range(4):
        with cluster(seed=seed) as sim:
            sim.cluster.set_links(**BAD_LINKS)
            clients = []
            for x in (-21, 21, -22):
                clients.append(sim.join(f"p{x}", (x, 0, -20), scripts=False))
                assert clients[-1].player.id == clients[-1].id
            sim.cluster.check()
            assert all(each.player.isReal() for each in clients)
