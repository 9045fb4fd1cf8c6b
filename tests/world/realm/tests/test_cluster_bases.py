"""Bases in processes of their own: their mail, their draining, and the loss of either side."""

import os
import random

import cellwright
from support import (
    BAD_LINKS, QUARTERS, base_journal, base_of, cell_journal, client_journal, cluster, create,
    heard, on_base, on_its_base, until,
)

NAMES = ["ann", "bob", "cat", "dan", "eve", "fay"]
SEEDS = int(os.environ.get("CELLWRIGHT_CLUSTER_SEEDS", 3))


def enter(sim, name, place=None):
    client = sim.join(name, scripts=False)
    until(sim, lambda: client.player and sim.cluster.owner_of(client.id))
    client.player.position = place or client.player.position
    return client


def wander(sim, chance, id):
    if sim.cluster.owner_of(id):
        cellwright.entities[id].position = chance.choice(QUARTERS)


def test_mail_arrives_once_and_in_order_while_the_cell_part_moves():
    for seed in range(SEEDS):
        with cluster(seed=seed) as sim:
            chance, ann = random.Random(seed), enter(sim, "ann")
            sim.settle()
            base_journal(sim), cell_journal()
            sim.cluster.set_links(**BAD_LINKS)
            for n in range(80):
                ann.call(ann.id, "buy", str(n))
                on_base(sim, ann.id, f"(e.cell.onCell({n}), e.client.hear({n}))")
                wander(sim, chance, ann.id)
                sim.step()
            sim.cluster.check()
            sim.settle()
            bought = [str(n) for n in range(80)]
            assert on_base(sim, ann.id, "e.bag") == ann.active[ann.id]["bag"] == bought
            assert cell_journal() == [("Hero", "onCell", n) for n in range(80)]
            assert [each for each in heard(ann) if each not in bought] == list(range(80))
            assert sim.stats["handovers"] > 20


def test_an_awaited_call_is_answered_or_told_that_the_part_has_gone():
    with cluster() as sim:
        ann = enter(sim, "ann", QUARTERS[3])
        sim.cluster.set_links(**BAD_LINKS)
        on_base(sim, ann.id, "setattr(journal, 'call', e.cell.onCell(1, timeout=60))")
        until(sim, lambda: sim.base.eval("journal.call.done()"))
        assert sim.base.eval("journal.call.exception()") is None
        ann.player.destroy()
        on_base(sim, ann.id, "setattr(journal, 'call', e.cell.onCell(2, timeout=60))")
        until(sim, lambda: sim.base.eval("journal.call.done()"), seconds=5)
        assert sim.base.eval("type(journal.call.exception()).__name__") == "DestroyedError"


def shuffle(sim, chance, heroes, names):
    hero, name = chance.choice(heroes), chance.choice(names)
    on_its_base(sim, hero, chance.choice([
        f"e.hasClient or cellwright.findPlayer('{name}').giveClientTo(e)",
        "e.destroyCellEntity() if e.cell else e.createCellEntity()",
        f"(e.bag.append('{name}'), setattr(e, 'gold', e.gold + 1))",
    ]))
    wander(sim, chance, chance.choice(heroes))
    sim.step(chance.choice([0, 0, 1, 1, 2, 6]))


def assert_agreement(sim, clients, heroes):
    sim.cluster.check()
    sim.settle()
    for hero in heroes:
        assert on_its_base(sim, hero, "e.cell is not None") == (hero in cellwright.entities)
    for client in clients:
        assert client.reason is None
        assert sim.base.eval(f"cellwright.findPlayer('{client.name}').id") == client.id
        own = client.active[client.id]
        assert (own["gold"], own["bag"]) == on_its_base(sim, client.id, "(e.gold, e.bag)")
        on_its_base(sim, client.id, f"e.client.hear({sim.stats['ticks']})")
    tick = sim.stats["ticks"]
    sim.cluster.check()
    sim.settle()
    assert [heard(each)[-1] for each in clients] == [tick] * len(clients)


def test_clients_change_players_across_cells():
    for seed in range(SEEDS):
        with cluster(seed=seed, latency=0.05, loss=0.1) as sim:
            chance, clients = random.Random(seed), [enter(sim, name) for name in NAMES[:2]]
            heroes = [each.id for each in clients] + [create(sim, "'Hero'") for _ in range(2)]
            sim.cluster.set_links(**BAD_LINKS)
            for _ in range(3):
                for _ in range(25):
                    shuffle(sim, chance, heroes, NAMES[:2])
                assert_agreement(sim, clients, heroes)


def test_bases_share_logins_start_once_and_reach_each_other():
    with cluster(bases=3) as sim:
        clients = [enter(sim, name) for name in NAMES * 2][len(NAMES):]
        homes = [base_of(sim, each.id) for each in clients]
        assert len(set(homes)) > 1 and sim.stats["base_entities"] == len(NAMES) + 1
        guild = sim.base.eval("cellwright.globalData['guild'].id")
        base_of(sim, guild).eval("journal.take()")
        for base in sim.cluster.bases:
            base.eval(f"cellwright.globalData['guild'].base.onBase({base.id})"
                      if base != base_of(sim, guild) else f"entities[{guild}].onBase({base.id})")
            base.eval(f"[cellwright.findPlayer(name).client.hear({base.id}) for name in {NAMES}]")
        sim.settle()
        ids = [each.id for each in sim.cluster.bases]
        assert sorted(each[2] for each in base_of(sim, guild).eval("journal.take()")) == ids
        assert all(sorted(heard(each)) == ids for each in clients)


def test_a_draining_base_loses_no_call():
    for seed in range(SEEDS):
        with cluster(seed=seed, bases=2) as sim:
            chance, clients = random.Random(seed), [enter(sim, name) for name in NAMES]
            sim.cluster.set_links(**BAD_LINKS)
            first, second = sim.cluster.bases
            for n in range(100):
                if n in (10, 50):
                    (first if n == 10 else second).drain()
                if n == 30:
                    third = sim.cluster.add("base")
                for client in clients:
                    client.call(client.id, "buy", str(n))
                    wander(sim, chance, client.id)
                sim.step()
            until(sim, lambda: sim.cluster.bases == [third])
            assert_agreement(sim, clients, [each.id for each in clients])
            for client in clients:
                assert client.active[client.id]["bag"] == [str(n) for n in range(100)]


def test_a_lost_base_is_restored_with_its_timers_attributes_and_logins():
    with cluster() as sim:
        ann, guild = enter(sim, "ann", QUARTERS[3]), create(sim, "'Guild', level=4")
        keep = create(sim, "'Keep', flag='red'")
        beat = on_base(sim, guild, "e.addTimer(6, 1, 'beat')")
        on_base(sim, guild, f"vars(e).update(roll={{'head': entities[{ann.id}], 'seen': {{1, 2}}}},"
                            f" post=entities[{ann.id}].client)")
        ann.call(ann.id, "buy", "rope")
        sim.run(1.5)
        sim.cluster.bases[0].kill()
        sim.run(2)
        sim.cluster.add("base")
        sim.run(4)
        assert [each[1] for each in base_journal(sim)] == ["guild", "beat", "beat"]
        assert on_base(sim, guild, "(e.level, e.roll['seen'])") == (4, {1, 2})
        assert on_base(sim, guild, f"e.roll['head'] is entities[{ann.id}] and e.delTimer({beat})")
        assert on_base(sim, keep, "e.cellData['flag']") == "red"
        on_base(sim, guild, "e.post.hear('back')")
        assert_agreement(sim, [ann], [ann.id, keep])
        assert heard(ann)[:2] == ["rope", "back"] and sim.stats["base_entities"] == 4
        assert on_base(sim, ann.id, "(e.loginName, e.bag)") == ("ann", ["rope"])
        hero, again = ann.id, sim.join("ann", scripts=False)
        assert again.id == hero and again.active[hero]["bag"] == ["rope"]


def test_a_restored_base_learns_what_happened_while_it_was_dead():
    with cluster() as sim:
        ann, bob, keep = enter(sim, "ann"), enter(sim, "bob"), create(sim, "'Keep'")
        on_base(sim, keep, "e.createCellEntity()")
        sim.run(2)
        ann.call(ann.id, "buy", "lost")
        until(sim, lambda: ann.active[ann.id]["bag"])
        sim.cluster.bases[0].kill()
        bob_id, part = bob.id, cellwright.entities[keep]
        part.flag = "last"
        part.destroy()
        bob.disconnect()
        sim.cluster.add("base")
        cat = enter(sim, "cat")
        sim.run(5)
        assert on_base(sim, keep, "e.cellData['flag']") == "last"
        assert not base_of(sim, bob_id) and bob_id not in cellwright.entities
        assert_agreement(sim, [ann, cat], [ann.id, cat.id, keep])


def test_base_and_cell_parts_agree_after_either_side_is_lost():
    for seed in range(SEEDS * 2):
        with cluster(seed=seed, bases=2) as sim:
            chance, clients = random.Random(seed), [enter(sim, name) for name in NAMES[:4]]
            heroes = [each.id for each in clients]
            sim.cluster.set_links(**BAD_LINKS)
            for turn in range(4):
                role = "base" if (turn + seed) % 2 else "cell"
                for step in range(30):
                    if step == 15:
                        chance.choice(getattr(sim.cluster, f"{role}s")).kill()
                        sim.cluster.add(role)
                    client = chance.choice(clients)
                    client.call(client.id, "buy", f"{turn}.{step}")
                    wander(sim, chance, client.id)
                    sim.step()
                sim.run(3)
                assert_agreement(sim, clients, heroes)
                for client in clients:
                    bag = client.active[client.id]["bag"]
                    assert len(set(bag)) == len(bag) == 10 - client.active[client.id]["gold"]


def test_a_client_with_no_cell_part_leaves_a_draining_cell_unnoticed():
    with cluster("Account", latency=0.05, loss=0.1) as sim:
        ann = sim.join("ann")
        on_base(sim, ann.id, "cellwright.channel('lobby').join(e)")
        sim.settle()
        client_journal(ann)
        old = sim.cluster.cells
        new = sim.cluster.add()
        for n in range(60):
            if n % 10 == 5 and old:
                old.pop(0).drain()
            on_base(sim, ann.id, f"(setattr(e, 'motto', '{n}'), e.client.hear({n}))")
            sim.step()
        until(sim, lambda: sim.cluster.cells == [new])
        sim.base.eval("cellwright.channel('lobby').clients.hear('all')")
        sim.settle()
        assert [each[2] for each in client_journal(ann)] == [*range(60), "all"]
        assert ann.active[ann.id]["motto"] == "59" and base_journal(sim) == [
            ("Account", "onClientEnabled")]
        ann.eval("cellwright.player().base.play()")
        sim.settle()
        assert ann.player.health == 7


def test_a_client_with_no_cell_part_outlives_its_cell():
    with cluster("Account") as sim:
        ann = sim.join("ann", scripts=False)
        account = ann.id
        [cell] = [each for each in sim.cluster.cells if each.region[0] <= 0 < each.region[2]
                  and each.region[1] <= 0 < each.region[3]]
        cell.kill()
        sim.run(6)
        assert ann.reason is None and ann.id == account and sim.stats["base_entities"] == 2
        ann.call(account, "play")
        sim.settle()
        assert ann.player.health == 7
