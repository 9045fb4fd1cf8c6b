"""The base, the store, accounts, saves, reloads and components, where they meet."""

import random

import cellwright
from cellwright import accounts
from cellwright.testing import LoginError, Sim, raises
from fair import HERE, absent_pedlar, base, enter, outcome, read, stall, stalls

PASSWORD = "correct horse"


def test_a_trade_that_the_store_refuses_leaves_no_half_behind():
    """The buyer's base deletes its row, and the cell trades with it before it hears of that."""
    for delay in (0, 0.5):
        with Sim(cells=1) as sim:  # in a cluster the trade would reach the store first
            ann, bob, shop = enter(sim, "ann"), enter(sim, "bob"), stall(sim)
            buyer, seller, id = ann.player, bob.player, shop.databaseID
            seller.till.coins = shop.till.coins = 10
            sim.step(3)
            sim.store.delay = delay
            base(sim, "cellwright.deleteFromDB(cellwright.findPlayer('ann'))")
            with cellwright.transaction(seller, shop, buyer) as trade:
                seller.till.coins, shop.till.coins, buyer.till.coins = 15, 0, 5
            shop.till.coins += 1
            assert outcome(sim, trade.confirmed) is False
            sim.run(2)
            assert shop.isDestroyed and seller.isDestroyed and not buyer.isDestroyed
            assert outcome(sim, cellwright.loadEntity("Stall", id)).till.coins == 10
            assert enter(sim, "bob").player.till.coins == 10


def test_whoever_takes_a_deleted_accounts_name_gets_nothing_of_it():
    for state in ("playing", "lingering", "away", "restarted"):
        with Sim(settings={"accounts.allow_registering": True}) as sim:
            ann = enter(sim, "ann", password=PASSWORD, register=True)
            ann.player.till.coins = 9
            base(sim, f"one('Pedlar').lingers = {state in ('playing', 'lingering')}")
            if state != "playing":
                ann.disconnect()
            sim.run(1)
            outcome(sim, accounts.delete("ann"))
            if state == "restarted":
                sim.restart(crash=True)
            stranger = enter(sim, "ann", password="someone else", register=True)
            assert (stranger.player.till.coins, read(sim, "one('Account').visits")) == (0, 1)
            assert state != "playing" or "deleted" in ann.reason


def test_deleting_an_account_that_does_not_exist_leaves_a_guests_player():
    with Sim() as sim:
        enter(sim, "ann").player.till.coins = 9
        with raises(accounts.AccountError):
            outcome(sim, accounts.delete("ann"))
        sim.restart()
        assert enter(sim, "ann").player.till.coins == 9


def test_a_token_does_not_open_a_name_that_a_stranger_may_have_registered():
    with Sim(settings={"accounts.allow_registering": True}) as sim:
        stranger = enter(sim, "ann", password=PASSWORD, register=True)
        with raises(LoginError, "has a password"):
            sim.join("ann", token=sim.token("ann"))
        assert stranger.reason is None
        outcome(sim, accounts.reset("ann", None))
        enter(sim, "ann", token=sim.token("ann"))
    with Sim() as sim:
        outcome(sim, accounts.create("ann", PASSWORD))
        enter(sim, "ann", token=sim.token("ann"))


def test_F31_a_used_token_stays_used_after_a_restart():
    for crash in (False, True):
        with Sim() as sim:
            sim.run(100)
            used, unused = sim.token("ann"), sim.token("ann")
            sim.join("ann", token=used)
            sim.restart(crash=crash)
            fresh = sim.token("bob")
            with raises(LoginError, "used already"):
                sim.join("ann", token=used)
            enter(sim, "ann", token=unused)
            enter(sim, "bob", token=fresh)


def test_a_save_keeps_components_and_never_mistakes_an_id_of_the_base():
    for is_restarted in (False, True):
        with Sim(cells=1) as sim:  # a cluster cannot save the default space
            ann = enter(sim, "ann")
            juggler = sim.spawn("Juggler", HERE, till={"coins": 1}, patron=ann.player.base)
            juggler.till.promise(5, 3)
            juggler.sack.wares.append(7)
            juggler.friends = [ann.player, ann.player.base]
            outcome(sim, cellwright.saveSpace("noon"))
            if is_restarted:
                old_id = ann.id
                sim.restart()
                assert enter(sim, "bob").id == old_id
                ann = enter(sim, "ann")
            sim.reload()
            outcome(sim, cellwright.loadSpace("noon"))
            [juggler] = cellwright.find(type="Juggler")
            assert (juggler.till.coins, juggler.till.note) == (1, "5 to come")
            assert juggler.sack.wares == [7]
            patron = None if is_restarted else ann.player.base
            assert (juggler.friends, juggler.patron) == ([ann.player, patron], patron)
            sim.run(3)
            sim.settle()
            assert ann.active[juggler.id]["till.coins"] == 6


def test_a_save_loaded_into_an_empty_world_takes_no_id_that_the_base_gives_later():
    with Sim(cells=1) as sim:  # a cluster cannot save the default space
        for _ in range(3):
            sim.spawn("Juggler", HERE)
        outcome(sim, cellwright.saveSpace("dawn"))
        sim.restart()
        absent_pedlar(sim)
        outcome(sim, cellwright.loadSpace("dawn"))
        base(sim, "pedlar.createCellEntity()")
        enter(sim, "ann")
        for _ in range(3):
            sim.spawn("Juggler", HERE)
        assert len(cellwright.entities) == len(set(cellwright.entities.keys())) == 8


def test_a_reload_keeps_what_waits_for_a_failing_store():
    with Sim() as sim:
        ann, shop = enter(sim, "ann"), stall(sim)
        sim.store.failure = "disk full"
        kept = shop.sack.wares
        written = ann.player.writeToDB()
        base(sim, "one('Pedlar').till.banked = 4", "one('Pedlar').vault.wares.append(1)")
        sim.run(1)
        ann.call(ann.id, "ask")
        sim.reload()
        kept.append(2)
        sim.run(1)
        sim.store.failure = None
        assert outcome(sim, written) and ann.player.told == 4
        sim.run(1)
        sim.restart(crash=True)
        enter(sim, "ann")
        assert (stalls()[0].sack.wares, read(sim, "one('Pedlar').vault.wares")) == ([2], [1])


class Fair:
    """Moves wares at random between all the places that can hold them."""

    NAMES = "ann", "bob"
    WARES = list(range(8))

    def __init__(self, sim):
        self.sim, self.clients = sim, {}
        stall(sim, sack={"wares": self.WARES[:4]})
        absent_pedlar(sim)
        base(sim, f"pedlar.vault.wares += {self.WARES[4:]}")
        self.gather()

    def gather(self):
        self.sim.store.failure = None
        for name in self.NAMES:
            if name not in self.clients or self.clients[name].reason is not None:
                self.clients[name] = enter(self.sim, name, token=self.sim.token(name))
        self.sim.run(1)

    def on_cell(self):
        return stalls() + cellwright.find(type="Pedlar")

    def trade_on_cell(self):
        a, b = random.choices(self.on_cell(), k=2)
        try:
            with cellwright.transaction(a, b):
                ware = a.sack.wares.pop()
                assert random.random() < 0.7
                b.sack.wares.append(ware)
        except (IndexError, AssertionError):
            pass

    def give_on_cell(self):
        a, b = random.choices(self.on_cell(), k=2)
        if a.sack.wares:
            b.sack.wares.append(a.sack.wares.pop())

    def give_on_base(self):
        i, j = random.choices(range(read(self.sim, "len(every('Pedlar'))")), k=2)
        base(self.sim, f"a, b = every('Pedlar')[{i}], every('Pedlar')[{j}]",
             f"if a.vault.wares and hasattr(b, 'cellData') and {random.random() < 0.3}:",
             "    b.cellData['sack'].wares.append(a.vault.wares.pop())",
             "elif hasattr(a, 'cellData') and a.cellData['sack'].wares:",
             "    b.vault.wares.append(a.cellData['sack'].wares.pop())",
             "elif a.vault.wares:",
             "    b.vault.wares.append(a.vault.wares.pop())")

    def flip_cell_part(self):
        i = random.randrange(read(self.sim, "len(every('Pedlar'))"))
        base(self.sim, f"a = every('Pedlar')[{i}]",
             "a.createCellEntity() if a.cell is None else a.destroyCellEntity()")
        self.sim.step()

    def leave(self):
        if self.clients:
            self.clients.pop(random.choice(list(self.clients))).disconnect()

    def upset_store(self):
        self.sim.store.delay = random.choice([0, 0.3])
        self.sim.store.failure = random.choice([None, "disk full"])

    def restart(self):
        self.sim.store.failure = None
        self.sim.restart(crash=random.random() < 0.8)
        self.clients.clear()
        self.gather()
        found = read(self.sim, "[ware for each in every('Pedlar') for ware in each.vault.wares + "
                     "(each.cellData['sack'].wares if each.cell is None else [])]")
        found += [ware for each in self.on_cell() for ware in each.sack.wares]
        assert sorted(found) == self.WARES


def test_no_ware_is_lost_or_doubled_by_logouts_reloads_outages_and_crashes():
    with Sim(latency=0.03, loss=0.1) as sim:
        fair = Fair(sim)
        weights = {fair.trade_on_cell: 8, fair.give_on_cell: 8, fair.give_on_base: 16,
                   fair.flip_cell_part: 4, fair.leave: 2, fair.upset_store: 3, fair.restart: 2,
                   sim.reload: 0.3}
        for deed in random.choices(list(weights), list(weights.values()), k=300):
            deed()
            sim.step(random.choice([0, 0, 1]))
        fair.restart()
