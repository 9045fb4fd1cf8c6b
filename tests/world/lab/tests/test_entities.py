"""The pool, spaces and typed properties."""

import sys

import cellwright
from cellwright.testing import Sim, raises
from helpers import near

ORIGIN = (0, 0, 0)


def test_properties_are_set_before_init_and_on_spawn_follows():
    with Sim() as sim:
        probe = sim.spawn("Probe", (1, 2, 3), (0, 0, 1.5), hp=7, velocity=(1, 0, 0))
        assert probe.log == [("__init__", 7), ("onSpawn",)]
        assert (probe.position, probe.yaw, probe.velocity) == ((1, 2, 3), 1.5, (1, 0, 0))
        assert cellwright.entities[probe.id] is probe


def test_a_class_body_gives_defaults():
    with Sim() as sim:
        boss = sim.spawn("Boss", ORIGIN)
        assert (boss.hp, boss.alwaysActive, boss.appealRadius) == (5000, True, 400)
        assert sim.spawn("Boss", ORIGIN, hp=1).hp == 1
        assert sim.spawn("Probe", ORIGIN).hp == 100
        with raises(ValueError):
            boss.hp = 70000


def test_a_property_may_take_the_name_of_an_attribute_that_is_not_reserved():
    with Sim() as sim:
        assert sim.spawn("Spawner", ORIGIN, loginName="bot").loginName == "bot"
        door = sim.spawn("Door", ORIGIN, vehicle="van")
        ann = sim.join("ann")
        sim.settle()
        assert door.vehicle == ann.eval(f"cellwright.entities[{door.id}].vehicle") == "van"


def test_keys_that_would_be_stored_alike_are_refused():
    class Unique(str):
        __eq__ = object.__eq__
        __hash__ = object.__hash__

    with Sim() as sim, raises(TypeError, "two keys"):
        sim.spawn("Probe", ORIGIN, data={Unique("a"): 1, Unique("a"): 2})


def test_a_wrong_type_or_range_raises_at_the_assignment():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN, tiles=[1])
        wrong = [
            ("hp", "many", TypeError),
            ("hp", 1.5, TypeError),
            ("hp", 40000, ValueError),
            ("phase", -1, OverflowError),
            ("label", 5, TypeError),
            ("tiles", [1, "two"], TypeError),
            ("held", {"name": "sword"}, (TypeError, ValueError)),
            ("data", object(), TypeError),
            ("blob", bytes(2**20 + 1), ValueError),
            ("position", (float("nan"), 0, 0), ValueError),
            ("position", (2e7, 0, 0), ValueError),
            ("velocity", (1, 2), TypeError),
            ("nextThink", "soon", TypeError),
        ]
        for name, value, kind in wrong:
            old = getattr(probe, name)
            with raises(kind, name):
                setattr(probe, name, value)
            assert getattr(probe, name) == old
        with raises(TypeError):
            probe.tiles.append("x")
        assert probe.tiles == [1]


def test_a_list_cannot_grow_past_the_size_limit():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN, data=[])
        with raises(ValueError, "limit"):
            for _ in range(11):
                probe.data.append(bytes(100_000))
        assert len(probe.data) == 10


def test_a_spawn_that_fails_leaves_nothing_behind():
    with Sim() as sim:
        with raises(TypeError, "hitpoints"):
            sim.spawn("Probe", ORIGIN, hitpoints=1)
        with raises(ValueError, "hp"):
            sim.spawn("Probe", ORIGIN, hp=10**6)
        with raises(ValueError, "Dragon"):
            sim.spawn("Dragon", ORIGIN)
        with raises(cellwright.SpawnError, "client-only"):
            sim.spawn("Confetti", ORIGIN)
        with raises(ValueError, "no space 9"):
            sim.spawn("Probe", ORIGIN, space=9)
        with raises(TypeError, "spawn"):
            sys.modules["Probe"].Probe()
        assert len(cellwright.entities) == 0


def test_a_full_pool_keeps_slots_for_players_and_reuses_the_rest():
    with Sim(settings={"max_entities": 5, "max_clients": 2}) as sim:
        rocks = [sim.spawn("Rock", ORIGIN) for _ in range(3)]
        with raises(cellwright.SpawnError, "max_entities"):
            sim.spawn("Rock", ORIGIN)
        sim.join("ann")
        sim.join("bob")
        ids = {rock.id for rock in rocks}
        for _ in range(50):
            rocks.pop().destroy()
            rocks.append(sim.spawn("Rock", ORIGIN))
            ids.add(rocks[-1].id)
        assert len(ids) == 53


def test_F22_a_destroyed_entity_raises_and_never_stands_for_its_successor():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN, tiles=[1])
        tiles, clients, position = probe.tiles, probe.allClients, probe.position
        probe.on["onDestroy"] = lambda: probe.record("last words", probe.hp)
        probe.destroy()
        successor = sim.spawn("Probe", ORIGIN)
        assert probe.log[-2:] == [("onDestroy",), ("last words", 100)]
        for _ in range(2):
            assert probe.isDestroyed and probe.id not in cellwright.entities
            for touch in (
                lambda: probe.hp,
                lambda: setattr(probe, "hp", 1),
                lambda: probe.position,
                lambda: probe.addTimer(1),
                lambda: probe.destroy(),
                lambda: tiles.append(2),
                lambda: clients.count(1),
                lambda: setattr(position, "x", 1),
                lambda: successor.boardVehicle(probe),
            ):
                with raises(cellwright.DestroyedError):
                    touch()
            sim.step()
        assert (successor.hp, successor.tiles) == (100, [])


def test_a_value_that_destroys_its_entity_while_it_is_read_is_harmless():
    class Treacherous:
        def __init__(self, entity):
            self.entity = entity

        def __index__(self):
            self.entity.destroy()
            return 1

        __float__ = __index__

    with Sim() as sim:
        for use in (
            lambda e: setattr(e, "hp", Treacherous(e)),
            lambda e: e.tiles.append(Treacherous(e)),
            lambda e: e.allClients.count(Treacherous(e)),
            lambda e: setattr(e, "layers", Treacherous(e)),
            lambda e: e.delTimer(Treacherous(e)),
        ):
            with raises(cellwright.DestroyedError):
                use(sim.spawn("Probe", ORIGIN))


def test_vectors_write_through():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN)
        probe.position.x = 4
        probe.position += (0, 1, 0)
        probe.spot.z = 2
        assert (probe.position, probe.spot) == ((4, 1, 0), (0, 0, 2))


def test_a_mailbox_reads_as_its_entity_until_that_is_destroyed():
    with Sim() as sim:
        friend = sim.spawn("Probe", ORIGIN)
        probe = sim.spawn("Probe", ORIGIN, friend=friend)
        assert probe.friend is friend
        friend.destroy()
        assert probe.friend is None


def test_find_and_entities_in_range():
    with Sim() as sim:
        centre = sim.spawn("Probe", ORIGIN)
        edge = sim.spawn("Ticker", (6, 50, 8), label="edge")
        beyond = sim.spawn("Probe", (6, 0, 8.01), label="edge")
        spawner = sim.spawn("Spawner", (1, 0, 0))
        sim.spawn("Probe", ORIGIN, space=cellwright.createSpace())
        assert set(centre.entitiesInRange(10)) == {edge, spawner}
        assert centre.entitiesInRange(10, "Probe") == [edge]
        assert centre.entitiesInRange(0, position=beyond.position) == [beyond]
        assert len(centre.entitiesInRange(float("inf"))) == 3
        assert cellwright.find(label="edge") == [edge, beyond]
        assert cellwright.find(label="edge", type="Ticker") == [edge]


def test_spaces_keep_entities_apart():
    with Sim() as sim:
        dungeon = cellwright.createSpace()
        outside = sim.spawn("Probe", (1, 0, 0))
        inside = sim.spawn("Probe", (1, 0, 0), space=dungeon)
        ann = sim.join("ann")
        sim.settle()
        assert set(ann.active) == {ann.player.id, outside.id}

        ann.player.teleport(inside, (2, 0, 0), (0, 0, 0))
        sim.settle()
        assert set(ann.active) == {ann.player.id, inside.id}
        assert ann.eval("cellwright.player().spaceID") == ann.player.spaceID == dungeon

        cellwright.destroySpace(dungeon)
        sim.settle()
        assert inside.isDestroyed
        assert set(ann.active) == {ann.player.id, outside.id}
        assert near(ann.active[ann.player.id]["position"], ORIGIN)


def test_main_hooks_run_in_a_world_that_is_fresh_each_time():
    for _ in range(2):
        with Sim() as sim:
            log = sys.modules["main"].log
            sim.join("ann", data=b"\0ticket")
        assert log == [("onStart", 1), ("onLogin", "ann", b"\0ticket"), ("onStop",)]
