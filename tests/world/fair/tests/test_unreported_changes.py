"""Changes inside `cellData` and `implementedBy` objects, which nothing reports."""

import cellwright
import wares
from cellwright.testing import Sim, raises
from fair import HERE, absent_pedlar, base, enter, outcome, read, stall, stalls

STORED = "one('Pedlar').cellData['till']['coins'], one('Pedlar').cellData['sack'].wares"


def test_a_change_in_place_is_stored_with_the_rest_of_its_tick():
    for ticks in range(4):
        with Sim() as sim:
            shop = stall(sim, shelves=[wares.Sack()])
            absent_pedlar(sim)
            shop.till.coins = 1
            shop.sack.wares.append(2)
            shop.shelves[0].wares.append(3)
            base(sim, "pedlar.vault.wares.append(4)", "pedlar.cellData['till']['coins'] = 5",
                 "pedlar.cellData['sack'].wares.append(6)")
            sim.step(ticks)
            sim.restart(crash=True)
            [shop] = stalls()
            found = (shop.till.coins, shop.sack.wares, shop.shelves[0].wares,
                     read(sim, "one('Pedlar').vault.wares"), *read(sim, STORED))
            is_stored = ticks > (1 if sim.cells == 1 else 0)  # a member commits twice a tick
            assert found == ((1, [2], [3], [4], 5, [6]) if is_stored else (0, [], [], [], 0, []))


def test_a_change_through_a_kept_reference_is_stored_within_a_second():
    for ticks in range(10, 15):
        for is_clean in (False, True):
            with Sim() as sim:
                shop = sim.spawn("Stall", HERE)
                kept = shop.sack.wares
                shop.writeToDB(autoLoad=True)
                absent_pedlar(sim)
                base(sim, "till = pedlar.cellData['till']", "vault = pedlar.vault")
                sim.step(ticks)
                kept.append(2)
                base(sim, "till['coins'] = 5", "vault.wares.append(4)")
                sim.run(0 if is_clean else 1)
                sim.restart(crash=not is_clean)
                assert stalls()[0].sack.wares == [2]
                assert read(sim, f"one('Pedlar').vault.wares, {STORED}") == ([4], 5, [])


def test_what_no_script_can_reach_costs_nothing_and_what_is_unchanged_is_not_written():
    with Sim(cells=1) as sim:  # a cluster also writes checkpoints
        shop = stall(sim)
        absent_pedlar(sim)
        shop.sack.wares.append(1)
        base(sim, "kept = pedlar.cellData")
        sim.run(2)
        before = wares.converter.conversions, sim.stats["store_requests"]
        sim.run(5)
        assert (wares.converter.conversions, sim.stats["store_requests"]) == before


def test_cell_data_that_returns_to_an_earlier_value_is_stored_again():
    steps = [
        ("pedlar.cellData['till']['coins'] = 2; pedlar.writeToDB()", None),
        ("pedlar.createCellEntity()", "pedlar.destroyCellEntity()"),
    ]
    for first, second in steps:
        with Sim() as sim:
            absent_pedlar(sim)
            for _ in range(2):
                base(sim, "pedlar.cellData['till']['coins'] = 1")
                sim.step(2)
                base(sim, first)
                if second:
                    sim.step(2)
                    cellwright.find(type="Pedlar")[0].till.coins = 2
                    base(sim, second)
                    sim.step(2)
            base(sim, "pedlar.cellData['till']['coins'] = 1")
            sim.step(2)
            sim.restart(crash=True)
            assert read(sim, STORED) == (1, [])


def test_a_write_and_a_destruction_have_what_was_changed_in_place():
    with Sim() as sim:
        shop = sim.spawn("Stall", HERE)
        shop.sack.wares.append(1)
        outcome(sim, shop.writeToDB(autoLoad=True))
        sim.restart(crash=True)
        [shop] = stalls()
        shop.shelves.append(wares.Sack())
        shop.shelves[0].wares.append(2)
        shop.destroy()
        ann = enter(sim, "ann")
        ann.player.sack.wares.append(3)
        base(sim, "one('Pedlar').destroyCellEntity()")
        sim.step()
        assert read(sim, STORED) == (0, [3])
        base(sim, "one('Pedlar').vault.wares.append(4)", "one('Pedlar').destroy()")
        sim.step(2)
        sim.restart(crash=True)
        assert (stalls()[0].sack.wares, stalls()[0].shelves[0].wares) == ([1], [2])
        assert enter(sim, "ann").player.sack.wares == [3]
        assert read(sim, "one('Pedlar').vault.wares") == [4]


def test_a_transaction_stores_or_undoes_a_change_in_place():
    with Sim() as sim:
        a, b = stall(sim), stall(sim)
        absent_pedlar(sim)
        a.sack.wares.append(1)
        with raises(KeyError), cellwright.transaction(a, b):
            b.sack.wares.append(a.sack.wares.pop())
            raise KeyError
        assert (a.sack.wares, b.sack.wares) == ([1], [])
        with raises(KeyError):
            base(sim, "pedlar.cellData['sack'].owner = pedlar",
                 "with cellwright.transaction(pedlar):",
                 "    pedlar.cellData['sack'].wares.append(1)",
                 "    pedlar.cellData['position'] = 1, 2, 3", "    raise KeyError")
        assert read(sim, STORED) == (0, []) and read(sim, "pedlar.cellData['sack'].owner is pedlar")
        with cellwright.transaction(a, b) as trade:
            b.sack.wares.append(a.sack.wares.pop())
        assert outcome(sim, trade.confirmed)
        sim.restart(crash=True)
        assert [each.sack.wares for each in stalls()] == [[], [1]]


def test_what_cannot_be_stored_is_reported_once_and_stops_nothing():
    with Sim() as sim:
        shop = stall(sim)
        absent_pedlar(sim)
        kept = shop.sack.wares
        kept.append("junk")
        shop.till.coins = 1
        base(sim, "kept = pedlar.cellData", "kept['till']['coins'] = 'junk'")
        sim.run(3)
        assert len(sim.errors) == (2 if sim.cells == 1 else 3)  # a checkpoint tries too
        sim.errors.clear()
        sim.restart(crash=True)
        assert (stalls()[0].till.coins, read(sim, STORED)) == (1, (0, []))


def test_a_change_in_place_goes_with_a_hand_over_a_checkpoint_and_a_draining_base():
    with Sim(cells=4, bases=2) as sim:
        leaver, stayer = sim.spawn("Stall", HERE), sim.spawn("Stall", (900, 0, 900))
        base(sim, "pedlar = cellwright.createEntity('Pedlar')", "pedlar.vault.wares.append(3)")
        stayer.sack.wares.append(2)
        sim.run(2)
        sim.cluster.bases[0].drain()
        sim.cluster.set_links(latency=0.2)
        leaver.sack.wares.append(1)
        leaver.position = stayer.position
        sim.step()
        sim.cluster.owner_of(stayer).kill()
        sim.run(5)
        assert (leaver.sack.wares, stayer.sack.wares) == ([1], [2])
        assert len(sim.cluster.bases) == 1 and read(sim, "one('Pedlar').vault.wares") == [3]
        before = sim.stats["checkpointed"]
        sim.run(5)
        assert sim.stats["checkpointed"] == before
