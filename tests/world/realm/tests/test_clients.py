"""Logins to proxies, and clients that change their player."""

import os
import random

import cellwright
from cellwright.testing import LoginError, raises
from support import (
    ROUGH, base_journal, cell_journal, client_journal, create, heard, on_base, realm,
)


def test_a_player_gets_and_loses_both_parts_without_ceremony():
    with realm() as sim:
        ann = sim.join("ann", (5, 0, 5), data=b"hi")
        assert (ann.player.position, ann.player.loginName) == ((5, 0, 5), "ann")
        assert on_base(sim, ann.id, "(e.loginName, e.loginData)") == ("ann", b"hi")
        assert client_journal(ann) == [("Hero", "onBecomePlayer"), ("Hero", "onEnterWorld", 100)]
        ann.disconnect()
        sim.settle()
        assert [each[1] for each in base_journal(sim)] == [
            "onClientEnabled", "onGetCell", "onDestroy",
        ]
        assert [each[1] for each in cell_journal()] == [
            "onSpawn", "onGetWitness", "onLogout", "onDestroy",
        ]
        assert (sim.stats["entities"], sim.stats["base_entities"]) == (0, 1)


def test_the_base_can_refuse_a_login():
    with realm() as sim, raises(LoginError, "no thieves"):
        sim.join("thief", scripts=False)


def test_base_properties_and_calls_reach_only_the_owner():
    with realm(**ROUGH) as sim:
        ann, bob = sim.join("ann"), sim.join("bob", scripts=False)
        ann.link.tap(), bob.link.tap()
        on_base(sim, ann.id, "setattr(e, 'diary', 'dear diary')")
        for item in ("lantern", "compass"):
            ann.eval(f"cellwright.player().base.buy('{item}')")
            sim.step()
        bob.call(ann.id, "buy", "forgery")
        ann.call(ann.id, "onBase", 1)
        sim.settle()
        own = ann.active[ann.id]
        assert (own["gold"], own["bag"]) == (8, ["lantern", "compass"])
        assert heard(ann) == ["lantern", "compass"] and sim.stats["calls_refused"] == 2
        assert b"lantern" in ann.link.tapped and b"lantern" not in bob.link.tapped
        assert b"dear diary" not in ann.link.tapped


def test_an_account_hands_its_client_to_a_hero():
    for seed in range(4):
        with realm("Account", seed=seed, **ROUGH) as sim:
            ann = sim.join("ann")
            assert ann.player is None and not cellwright.entities
            assert not ann.eval("cellwright.player().inWorld or cellwright.player().cell")
            ann.eval("[cellwright.player().base.play() for _ in range(2)]")
            sim.settle()
            assert client_journal(ann) == [
                ("Account", "onBecomePlayer"),
                ("Account", "hear", "chosen", "farewell"),
                ("Account", "onBecomeNonPlayer"),
                ("Hero", "onBecomePlayer"),
                ("Hero", "onEnterWorld", 7),
                ("Hero", "hear", "welcome"),
            ]
            assert list(ann.active) == [ann.id] == list(cellwright.entities)
            ann.move((4, 0, 4))
            sim.settle()
            assert ann.player.position == (4, 0, 4)
            ann.disconnect()
            sim.settle()
            assert sim.stats["base_entities"] == 1


def test_a_player_loses_its_cell_part_and_gets_another():
    for seed in range(3):
        with realm(seed=seed, **ROUGH) as sim:
            ann, bob = sim.join("ann"), sim.join("bob", scripts=False)
            sim.settle()
            client_journal(ann)
            ann.player.health = 5
            on_base(sim, ann.id, "(e.client.hear(1), e.destroyCellEntity(), e.client.hear(2))")
            sim.settle()
            assert list(ann.active) == [ann.id] and ann.id not in bob.active
            assert sorted(client_journal(ann), key=str) == [
                ("Hero", "hear", 1), ("Hero", "hear", 2), *[("Hero", "onLeaveWorld")] * 2,
            ]
            ann.call(ann.id, "buy", "map")
            ann.call(ann.id, "wave")
            sim.settle()
            on_base(sim, ann.id, "e.createCellEntity()")
            sim.settle()
            assert client_journal(ann)[:2] == [("Hero", "hear", "map"), ("Hero", "onEnterWorld", 5)]
            assert ann.active[ann.id]["bag"] == ["map"] and bob.id in ann.active
            assert bob.active[ann.id]["health"] == 5 and sim.stats["calls_refused"] == 1


def test_F20_an_owner_only_property_follows_its_entity_to_a_new_owner():
    with realm(**ROUGH) as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        prize, spare = ann.player, create(sim, "'Hero'")
        prize.secret = "first"
        sim.settle()
        on_base(sim, prize.id, f"e.giveClientTo(entities[{spare}])")
        on_base(sim, bob.id, f"e.giveClientTo(entities[{prize.id}])")
        cell_journal(), client_journal(bob)
        sim.settle()
        assert (ann.id, bob.id, bob.active[prize.id]["secret"]) == (spare, prize.id, "first")
        assert [each[1] for each in cell_journal()].count("onLoseWitness") == 2
        assert ("Hero", "onBecomePlayer") in client_journal(bob)
        assert ann.eval(f"cellwright.entities[{prize.id}].secret") == ""
        ann.link.tap()
        prize.secret, prize.health = "second", 3
        sim.settle()
        assert bob.active[prize.id]["secret"] == "second" and ann.active[prize.id]["health"] == 3
        assert b"second" not in ann.link.tapped


def test_F25_a_second_login_replaces_a_link_that_seems_alive():
    for player in ("Hero", "Account"):
        with realm(player) as sim:
            old = sim.join("ann", scripts=False)
            if player == "Account":
                old.call(old.id, "play")
                sim.settle()
            hero = old.player
            old.link.loss = 1
            base_journal(sim), cell_journal()
            new = sim.join("ann", scripts=False)
            sim.run(30)
            assert new.player is hero and new.reason is None and new.active[hero.id]["gold"] == 10
            assert base_journal(sim) == [("Hero", "onClientEnabled")] and cell_journal() == []


def test_a_proxy_that_handles_its_loss_outlives_its_client():
    with realm("Crier") as sim:
        ann = sim.join("ann", scripts=False)
        crier = ann.id
        assert ann.player is None
        on_base(sim, crier, "e.createCellEntity()")
        keep = sim.spawn("Keep", (900, 0, 0), appealRadius=2000)
        sim.settle()
        assert ann.player.id == crier
        on_base(sim, crier, "e.disconnect('enough')")
        sim.run(3)
        assert ann.reason == "enough" and ann.player.client is None
        assert on_base(sim, crier, "e.client") is None
        again = sim.join("ann", data=b"back", scripts=False)
        sim.settle()
        assert again.player is ann.player and keep.id in again.active
        assert [each[1:] for each in base_journal(sim)] == [
            ("onClientEnabled",), ("onClientDeath",), ("onLogOnAttempt", True, b"back"),
            ("onClientEnabled",),
        ]
        assert [each[1] for each in cell_journal()] == ["onGetWitness", "onLogout", "onGetWitness"]


def test_a_second_login_is_rejected_or_waits_as_the_script_says():
    with realm("Crier") as sim:
        ann = sim.join("ann", scripts=False)
        first = ann.id
        on_base(sim, first, "setattr(e, 'verdict', cellwright.LOG_ON_REJECT)")
        with raises(LoginError, "already logged in"):
            sim.join("ann", scripts=False)
        assert ann.reason is None
        on_base(sim, first, "setattr(e, 'verdict', cellwright.LOG_ON_WAIT_FOR_DESTROY)")
        on_base(sim, first, "e.addTimer(25)")
        again = sim.join("ann", scripts=False)
        sim.settle()
        assert again.id != first and cellwright.time() > 25 and "destroyed" in ann.reason


def test_destroying_a_players_cell_part_ends_its_session():
    with realm() as sim:
        ann = sim.join("ann", scripts=False)
        ann.player.client.hear("goodbye")
        ann.player.destroy()
        sim.settle()
        assert heard(ann) == ["goodbye"] and ann.reason == "the server destroyed this player"


def test_a_client_is_given_only_to_a_free_proxy():
    with realm() as sim:
        ann, bob = sim.join("ann", scripts=False), sim.join("bob", scripts=False)
        for other, cause in ((bob.id, "already has"), (create(sim, "'Guild'"), "not a Proxy")):
            with raises(RuntimeError, cause):
                on_base(sim, ann.id, f"e.giveClientTo(entities[{other}])")
        assert on_base(sim, ann.id, "e.hasClient")


def shuffle_once(sim, chance, heroes, names):
    hero, name = chance.choice(heroes), chance.choice(names)
    action = chance.choice([
        f"e.hasClient or cellwright.findPlayer('{name}').giveClientTo(e)",
        "e.destroyCellEntity() if e.cell else e.createCellEntity()",
        f"(e.bag.append('{name}'), setattr(e, 'gold', e.gold + 1))",
        "e.cell and e.cell.bounce(0)",
    ])
    on_base(sim, hero, action)
    if hero in cellwright.entities:
        cellwright.entities[hero].secret = str(chance.random())
    sim.step(chance.choice([0, 0, 1, 1, 2, 6]))


def test_clients_agree_with_the_server_after_any_changes_of_player():
    for seed in range(int(os.environ.get("CELLWRIGHT_PLAYER_SEEDS", 16))):
        with realm(seed=seed, near_wrap=seed % 2 == 1, **ROUGH) as sim:
            chance, names = random.Random(seed), ["ann", "bob"]
            clients = [sim.join(name, scripts=seed < 2) for name in names]
            heroes = [each.id for each in clients] + [create(sim, "'Hero'") for _ in range(2)]
            for _ in range(3):
                for _ in range(25):
                    shuffle_once(sim, chance, heroes, names)
                sim.settle()
                for client in clients:
                    assert client.id == sim.base.eval(f"cellwright.findPlayer('{client.name}').id")
                    own, part = client.active[client.id], cellwright.entities.get(client.id)
                    assert (own["gold"], own["bag"]) == on_base(sim, client.id, "(e.gold, e.bag)")
                    assert set(client.active) == (set(cellwright.entities) if part else {client.id})
                    assert not part or own["secret"] == part.secret
                    on_base(sim, client.id, f"e.client.hear({sim.stats['ticks']})")
                tick = sim.stats["ticks"]
                sim.settle()
                assert [heard(each)[-1] for each in clients] == [tick, tick]


def test_a_driving_client_steers_only_the_player_that_it_has():
    with realm(latency=0.1) as sim:
        ann, spare = sim.join("ann", scripts=False), create(sim, "'Hero', position=(20, 0, 0)")
        on_base(sim, spare, "e.createCellEntity()")
        sim.step()
        first, second = ann.player, cellwright.entities[spare]
        for each in (first, second):
            each.physics.moveType, each.physics.gravity = "walk", 0
        ann.drive((2, 0, 0))
        sim.run(2)
        on_base(sim, first.id, f"e.giveClientTo(entities[{spare}])")
        sim.run(2)
        assert first.position.x > 1 and second.position == (20, 0, 0)
        ann.drive((0, 0, 2))
        sim.run(2)
        assert second.position.z > 1 and first.position.z == 0
