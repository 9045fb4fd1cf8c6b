"""What the members of a cluster share: spaces, names, channels and globalData."""

import random

import cellwright
from cellwright.testing import LoginError, raises
from support import (
    BAD_LINKS, QUARTERS, ask, base_journal, cell_journal, cluster, envoys, heard, until,
)

LEVEL = "levels/cell.map"


def inside(space):
    return [each for each in cellwright.entities.values() if each.spaceID == space]


def hosts(sim, space):
    return {sim.cluster.owner_of(each) for each in inside(space)}


def make_instance(sim, envoy):
    """Its level has one entity, and the script adds two."""
    return ask(sim, envoy, f"[(s := cellwright.createSpace({LEVEL!r})), *(cellwright.spawn("
                           "'Envoy', (x, 0, 0), space=s) for x in (-900, 900))][0]")


def test_instances_are_spread_and_each_is_whole():
    with cluster("Tourist") as sim:
        sim.cluster.set_links(**BAD_LINKS)
        maker = envoys(sim)[0]
        spaces = [make_instance(sim, maker) for _ in range(4)]
        sim.cluster.check()
        assert [len(inside(each)) for each in spaces] == [3] * 4
        assert all(len(hosts(sim, each)) == 1 for each in spaces)
        assert set().union(*(hosts(sim, each) for each in spaces)) == set(sim.cluster.cells)


def test_every_cell_knows_a_space_even_one_that_joins_later():
    with cluster("Tourist") as sim:
        first, second, *_ = everyone = envoys(sim)
        space = make_instance(sim, first)
        ask(sim, second, f"(cellwright.setGravity({space}, 2.5), cellwright.setSpaceData("
                         f"{space}, 'sky', 'red'), cellwright.setSpaceData(1, 'hour', 'noon'))")
        ask(sim, first, "cellwright.globalData.update(season='winter')")
        old = sim.cluster.cells
        new = sim.cluster.add()
        until(sim, lambda: new.region)
        for each in old:
            each.drain()
        until(sim, lambda: sim.cluster.cells == [new])
        assert hosts(sim, space) == {new} and len(inside(space)) == 3
        assert ask(sim, everyone[3], f"""(
            cellwright.levelOf({space}).name, cellwright.gravity({space}),
            cellwright.spaceData({space}), cellwright.spaceData(1), cellwright.globalData['season']
        )""") == (LEVEL, 2.5, {"sky": "red"}, {"hour": "noon"}, "winter")


def test_a_space_is_entered_and_destroyed_from_any_cell():
    with cluster("Tourist") as sim:
        everyone = envoys(sim)
        sim.cluster.set_links(**BAD_LINKS)
        ann = sim.join("ann", QUARTERS[3], scripts=False)
        for index, destroyer in enumerate(everyone):
            space = make_instance(sim, everyone[index - 1])
            sim.cluster.check()
            residents = inside(space)
            ann.player.teleport(space, (1, 0, 1))
            sim.settle()
            sim.cluster.check()
            assert len(hosts(sim, space)) == 1 and len(ann.active) == 2
            # Another cell puts one more in before it has heard.
            late = f"cellwright.spawn('Envoy', (0, 0, 0), space={space}) and None"
            everyone[index - 2].addTimer(0, 0, late)
            ask(sim, destroyer, f"cellwright.destroySpace({space})")
            sim.run(2)
            sim.cluster.check()
            assert all(each.isDestroyed for each in residents) and not inside(space)
            assert ann.player.spaceID == 1 and ann.reason is None


def test_an_instance_is_restored_with_its_host():
    with cluster("Tourist") as sim:
        everyone = envoys(sim)
        space = make_instance(sim, everyone[0])
        ann = sim.join("ann", scripts=False)
        ann.player.teleport(space, (1, 0, 1))
        sim.run(2)
        ids = {each.id for each in inside(space)}
        for _ in range(2):
            [host] = hosts(sim, space)
            host.kill()
            sim.run(3)
            sim.cluster.check()
            assert {each.id for each in inside(space)} == ids and len(hosts(sim, space)) == 1
        assert ann.reason is None and len(ann.active) == 2


def test_spaces_and_global_data_outlive_every_member():
    with cluster("Tourist") as sim:
        space = make_instance(sim, envoys(sim)[1])
        cellwright.globalData["season"] = "winter"
        sim.run(2)
        old = sim.cluster.cells + sim.cluster.bases + sim.cluster.gateways
        for each in old:
            each.pause(60)
        sim.cluster.add("cell"), sim.cluster.add("base")
        for each in old:
            each.kill()
        sim.run(5)
        assert len(inside(space)) == 3 and cellwright.levelOf(space).name == LEVEL
        assert sim.base.eval("cellwright.globalData['season']") == "winter"
        assert sim.base.eval("cellwright.globalData['guild'] is entities[next(iter(entities))]")
        assert sim.stats["base_entities"] == 1


def test_any_cell_saves_and_loads_an_instance_but_not_the_default_space():
    with cluster("Tourist") as sim:
        everyone = envoys(sim)
        space = make_instance(sim, everyone[0])
        for turn, envoy in enumerate(everyone):
            for each in inside(space):
                each.load = turn
            saved = ask(sim, envoy, f"cellwright.saveSpace('keep', {space})")
            until(sim, saved.done)
            inside(space)[0].destroy()
            loaded = ask(sim, everyone[turn - 1], f"cellwright.loadSpace('keep', {space})")
            until(sim, loaded.done)
            assert saved.result() is True and loaded.result() == space
            assert [each.load for each in inside(space)] == [turn] * 3
        copy = ask(sim, everyone[2], "cellwright.loadSpace('keep')")
        until(sim, copy.done)
        sim.cluster.check()
        assert len(inside(copy.result())) == 3 and len(hosts(sim, copy.result())) == 1
        for refused in (cellwright.saveSpace, cellwright.loadSpace):
            with raises(cellwright.SaveError, "divided among the cells"):
                refused("keep", 1)


def test_F25_a_second_login_finds_the_first_on_any_cell_and_in_any_space():
    for player in ("Tourist", "Hero"):
        with cluster(player, gateways=2, bases=2) as sim:
            space = make_instance(sim, envoys(sim)[0])
            for _ in range(3):
                cellwright.createSpace()
            sim.cluster.set_links(**BAD_LINKS)
            old = sim.join("ann", scripts=False)
            body = until(sim, lambda: old.player)
            for place, where in [*((each, 1) for each in QUARTERS), ((1, 0, 1), space)]:
                body.teleport(where, place)
                sim.settle()
                new = sim.join("ann", scripts=False)
                sim.run(2)
                sim.cluster.check()
                assert new.player is body and (body.position, body.spaceID) == (place, where)
                assert "another client" in old.reason and sim.stats["players"] == 1
                assert len(new.active) == 2
                old = new


def test_any_cell_finds_a_player_and_a_channels_members():
    with cluster("Tourist") as sim:
        everyone = envoys(sim)
        ann = sim.join("ann", QUARTERS[1], scripts=False)
        bob = sim.join("bob", QUARTERS[2], scripts=False)
        ask(sim, everyone[0], "cellwright.channel('party').join(cellwright.findPlayer('ann'))")
        sim.settle()
        for envoy in everyone:
            ask(sim, envoy, "cellwright.findPlayer('bob').client.hear(e.id)")
            assert ask(sim, envoy, """[sorted(each.id for each in cellwright.channel(name).members)
                for name in ('party', 'space:1')]""") == [[ann.id], sorted([ann.id, bob.id])]
        sim.settle()
        assert heard(bob) == [each.id for each in everyone]
        assert [row["name"] for row in sim.console("players").data] == ["ann", "bob"]
        sim.console("kick bob enough")
        sim.run(1)
        assert bob.reason == "enough"
        assert [ask(sim, each, "cellwright.findPlayer('bob')") for each in everyone] == [None] * 4


def test_a_broadcast_reaches_a_client_once_however_it_moves():
    for seed in range(3):
        with cluster("Tourist", seed=seed) as sim:
            chance, crier = random.Random(seed), envoys(sim)[0]
            ann = sim.join("ann", scripts=False)
            sim.cluster.set_links(**BAD_LINKS)
            for n in range(60):
                crier.addTimer(0, 0, f"cellwright.channel('everyone').clients.hear({n})")
                sim.base.eval(f"cellwright.channel('everyone').clients.hear('{n}')")
                if sim.cluster.owner_of(ann.id):
                    ann.player.position = chance.choice(QUARTERS)
                sim.step()
            sim.cluster.check()
            sim.settle()
            assert [each for each in heard(ann) if isinstance(each, int)] == list(range(60))
            assert [int(each) for each in heard(ann) if isinstance(each, str)] == list(range(60))


def test_all_members_end_with_the_same_global_data():
    for seed in range(3):
        with cluster("Tourist", seed=seed, bases=2) as sim:
            chance, everyone = random.Random(seed), envoys(sim)
            sim.cluster.set_links(**BAD_LINKS)
            for n in range(40):
                for writer in everyone + sim.cluster.bases:
                    key = chance.choice(["'a'", "'b'", "1", "1.0"])
                    value = n, writer.id
                    change = chance.choice([f"__setitem__({key}, {value})", f"pop({key}, 0)"])
                    if hasattr(writer, "role"):
                        writer.eval(f"cellwright.globalData.{change}")
                    else:
                        writer.addTimer(0, 0, f"cellwright.globalData.{change}")
                sim.step()
            sim.cluster.bases[1].kill()
            sim.run(4)
            view = "[cellwright.globalData.get(key) for key in ('a', 'b', 1)]"
            views = [ask(sim, each, view) for each in everyone] + [sim.base.eval(view)]
            assert views == views[:1] * 5


def test_each_other_process_hears_of_a_change_to_global_data():
    with cluster("Tourist") as sim:
        writer = envoys(sim)[0]
        ask(sim, writer, "cellwright.globalData.update(day=3)")
        sim.step()
        assert cell_journal() == [("set", "day", 3)] * 3
        assert base_journal(sim) == [("set", "day", 3)]


def test_bans_and_the_limit_on_clients_cover_every_gateway():
    settings = {"max_clients": 3, "accounts.allow_registering": True}
    with cluster("Tourist", settings, gateways=3) as sim:
        everyone = envoys(sim)
        clients = [sim.join(name, password="a long secret", register=True, scripts=False)
                   for name in ("ann", "bob", "cat")]
        assert [each.stats["logins"] for each in sim.cluster.gateways] == [1, 1, 1]
        with raises(LoginError, "full"):
            sim.join("dan", scripts=False)
        clients[0] = sim.join("ann", password="a long secret", scripts=False)
        for client, envoy in zip(clients, everyone[1:]):
            login = f"cellwright.accounts.loginOf({client.name!r}).method"
            assert ask(sim, envoy, login) == sim.base.eval(login) == "password"
            ask(sim, envoy, f"cellwright.accounts.ban({client.name!r}, 'cheating') and None")
            assert "cheating" in until(sim, lambda: client.reason)
        sim.run(1)
        assert sim.base.eval("cellwright.accounts.loginOf('ann')") is None
        sim.join("dan", scripts=False)
