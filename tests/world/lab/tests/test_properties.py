"""Values and nested changes on their way to clients."""

import cellwright
from cellwright.testing import Sim
from helpers import BAD_LINK, FAR, cost_of, events, near, script_log

ORIGIN = (0, 0, 0)


def watched(sim, **properties):
    probe = sim.spawn("Probe", ORIGIN, **properties)
    client = sim.join("ann")
    sim.settle()
    return probe, client


def test_values_of_every_kind_arrive():
    values = dict(
        hp=-32768,
        label="héllo \0 🌍",
        tiles=[-(2**31), 2**31 - 1],
        bag=[{"name": "rope", "count": 65535}],
        data={"a": [1, 2.5, None, True], (1, b"k"): ("t",)},
        blob=bytes(range(256)),
        spot=(1.5, -2, 3),
    )
    with Sim(**BAD_LINK) as sim:
        probe, ann = watched(sim)
        for name, value in values.items():
            setattr(probe, name, value)
        bob = sim.join("bob")
        sim.settle()
        for client in (ann, bob):
            assert {name: client.active[probe.id][name] for name in values} == values


def test_set_runs_once_for_a_change_and_not_for_an_equal_value():
    with Sim(**BAD_LINK) as sim:
        probe, ann = watched(sim)
        for hp in (5, 5, 6):
            probe.hp = hp
            for phase in range(5):
                probe.phase = phase
                sim.step()
            sim.settle()
        assert script_log(ann, probe, "set_hp") == [("set_hp", 100), ("set_hp", 5)]
        first = next(event for event in events(ann, probe, "set") if event["name"] == "hp")
        assert first | {"tick": 0} == dict(
            tick=0, event="set", id=probe.id, type="Probe", name="hp", value=5
        )


def test_F9_an_append_on_the_tick_of_an_entry_is_held_once_by_everyone():
    with Sim(**BAD_LINK) as sim:
        probe, ann = watched(sim, tiles=[1])
        bob = sim.join("bob", position=FAR)
        sim.settle()
        bob.player.position = ORIGIN
        for tile in (2, 3, 4):
            probe.tiles.append(tile)
            sim.step()
        sim.settle()
        assert ann.active[probe.id]["tiles"] == bob.active[probe.id]["tiles"] == [1, 2, 3, 4]


def test_F11_a_lost_change_and_a_lost_stop_still_arrive():
    with Sim() as sim:
        probe, ann = watched(sim, velocity=(3, 0, 0))
        ann.link.loss = 1
        probe.hp, probe.velocity = 1, ORIGIN
        sim.step()
        ann.link.loss = 0
        probe.label = "later"
        sim.step()
        assert ann.active[probe.id]["hp"] == 1

        ann.link.loss = 1
        probe.hp, probe.position = 2, (9, 0, 9)
        sim.step()
        ann.link.loss = 0
        sim.run(2)
        assert ann.active[probe.id]["hp"] == 2
        assert near(ann.active[probe.id]["position"], (9, 0, 9))


def test_F12_edits_give_the_same_list_over_one_tick_or_four():
    for ticks in (0, 1):
        with Sim(seed=ticks, **BAD_LINK) as sim:
            probe, ann = watched(sim, tiles=[1, 2, 3, 4, 5])
            tiles = probe.tiles
            for edit in (tiles.pop, tiles.pop, lambda: tiles.append(9), lambda: tiles.insert(0, 8)):
                edit()
                sim.step(ticks)
            sim.settle()
            assert probe.tiles == ann.active[probe.id]["tiles"] == [8, 1, 2, 3, 9]


def test_F13_a_stored_value_is_a_copy():
    with Sim(**BAD_LINK) as sim:
        probe, ann = watched(sim)
        item = {"name": "gem", "count": 1}
        probe.held = item
        probe.bag.append(probe.held)
        item["count"] = 2
        probe.held["count"] = 3
        bob = sim.join("bob")
        sim.settle()
        for view in (ann.active[probe.id], bob.active[probe.id]):
            assert (view["held"], view["bag"]) == (probe.held, probe.bag)
        assert (probe.held["count"], probe.bag[0]["count"]) == (3, 1)


def test_F14_past_the_bounded_log_of_edits_a_watcher_gets_the_whole_value():
    with Sim() as sim:
        probe, ann = watched(sim, tiles=[0] * 10)
        ann.player.position = FAR
        sim.settle()
        for number in range(5000):
            probe.tiles[number % 10] = number
        cost = cost_of(sim, ann, lambda: setattr(ann.player, "position", ORIGIN))
        assert ann.active[probe.id]["tiles"] == probe.tiles and cost < 150


def test_F15_the_enter_hook_sees_every_value_on_each_login():
    with Sim(**BAD_LINK) as sim:
        probe = sim.spawn("Probe", ORIGIN, hp=3, label="ready", tiles=list(range(2000)))
        for _ in range(2):
            ann = sim.join("ann")
            sim.settle()
            expected = [("__init__", 3), ("onEnterWorld", 3, "ready", probe.tiles)]
            assert script_log(ann, probe, "__init__", "onEnterWorld", "set_hp") == expected


def test_F16_an_update_is_applied_whole_before_any_hook_or_call():
    with Sim() as sim:
        probe, ann = watched(sim)
        probe.allClients.count(1)
        probe.tiles.append(4)
        probe.phase = 1
        sim.settle()
        assert script_log(ann, probe, "set_phase", "set_tiles", "count") == [
            ("set_phase", 0, [4]),
            ("set_tiles", []),
            ("count", 1),
        ]


def test_F17_a_reference_to_an_unseen_entity_resolves_once_that_enters():
    with Sim() as sim:
        target = sim.spawn("Probe", FAR)
        probe, ann = watched(sim, target=target.id)
        resolve = f"cellwright.entity(cellwright.entities[{probe.id}].target)"
        assert ann.active[probe.id]["target"] == target.id and ann.eval(resolve) is None
        target.position = ORIGIN
        sim.settle()
        assert ann.eval(f"{resolve}.id") == target.id


def test_F19_private_values_never_enter_another_clients_packets():
    with Sim(**BAD_LINK) as sim:
        ann, bob = sim.join("ann"), sim.join("bob", position=FAR)
        for client in (ann, bob):
            client.link.tap()
        for stage in ("snapshot", "delta"):
            ann.player.secret, ann.player.plan = f"OWNER-{stage}", f"SERVER-{stage}"
            ann.player.rumour = f"OTHERS-{stage}"
            bob.player.position = ORIGIN
            sim.settle()
        assert b"OWNER-delta" in ann.link.tapped and b"OTHERS-snapshot" in bob.link.tapped
        assert b"OWNER" not in bob.link.tapped and b"OTHERS" not in ann.link.tapped
        assert b"SERVER" not in ann.link.tapped + bob.link.tapped
        assert "secret" not in bob.active[ann.player.id]


def test_nested_changes_fire_their_own_hooks():
    with Sim(**BAD_LINK) as sim:
        probe, ann = watched(sim, bag=[{"name": name, "count": 1} for name in "abcd"])
        a, b, _, d = (dict(item) for item in probe.bag)
        probe.bag[3]["count"] += 1
        probe.bag.append(a)
        del probe.bag[0]
        probe.bag[0:1] = [d, d]
        sim.settle()
        probe.bag = []
        sim.settle()
        log = script_log(ann, probe, "set_bag", "setNested_bag", "setSlice_bag")
        assert log[:4] == [
            ("setNested_bag", [3, "count"], 1),
            ("setSlice_bag", [(4, 5)], []),
            ("setSlice_bag", [(0, 0)], [a]),
            ("setSlice_bag", [(0, 2)], [b]),
        ]
        assert [(entry[0], len(entry[1])) for entry in log[4:]] == [("set_bag", 5)]


def test_one_changed_element_of_a_thousand_costs_under_50_bytes():
    with Sim() as sim:
        probe, ann = watched(sim, bag=[{"name": f"item {i}", "count": i} for i in range(1000)])

        def change():
            probe.bag[777]["count"] += 1

        assert 0 < cost_of(sim, ann, change) < 50
        assert ann.active[probe.id]["bag"][777]["count"] == 778


def test_F29_a_large_value_travels_once_and_delays_only_its_own_entity():
    with Sim(latency=0.05, loss=0.1) as sim:
        probe, ann = watched(sim)
        other = sim.spawn("Probe", ORIGIN)
        sim.settle()
        before = ann.bytes_received
        probe.blob = bytes(range(250)) * 2000
        for hp in range(10):
            probe.hp = other.hp = hp
            sim.step()
        sim.run(1)
        assert ann.active[other.id]["hp"] == 9 and ann.active[probe.id]["blob"] == b""
        sim.settle()
        assert ann.active[probe.id]["blob"] == probe.blob and ann.active[probe.id]["hp"] == 9
        assert ann.bytes_received - before < 1.15 * len(probe.blob)

        ann.link.hold()
        probe.blob = bytes(5000)
        sim.step(3)
        assert 1100 < max(map(len, ann.link.held)) <= 1200


def test_F27_changes_apply_after_a_long_quiet_and_across_every_wrap():
    for near_wrap, quiet_ticks in ((False, 40_000), (True, 0)):
        with Sim(near_wrap=near_wrap, latency=0.05, loss=0.1, reorder=0.2) as sim:
            probe = sim.spawn("Probe", ORIGIN)
            ann = sim.join("ann", scripts=False)
            sim.settle()
            sim.step(quiet_ticks)
            rocks = []
            for number in range(40):
                probe.hp = number
                probe.tiles.append(number)
                probe.allClients.count(number)
                ann.call(probe.id, "note", number)
                rocks.append(sim.spawn("Rock", ORIGIN))
                sim.step()
            sim.settle()
            assert (ann.active[probe.id]["hp"], ann.active[probe.id]["tiles"]) == (39, probe.tiles)
            assert [event["value"][0] for event in events(ann, probe, "call")] == probe.tiles
            assert [entry[2] for entry in probe.logged("note")] == probe.tiles
            assert set(ann.active) == set(cellwright.entities)
            # A cluster's entity ids come from its store, and tests/live takes those round.
            assert (rocks[0].id > rocks[-1].id > 0) == (near_wrap and sim.cells == 1)


def test_a_diverged_entity_is_found_repaired_alone_and_counted():
    with Sim(**BAD_LINK) as sim:
        probes = [sim.spawn("Probe", ORIGIN, hp=i, blob=bytes(500)) for i in range(20)]
        ann = sim.join("ann")
        sim.settle()
        sim.run(20)
        assert sim.stats["checksums"] > 20 and sim.stats["repairs"] == 0
        ann.corrupt(probes[7].id, "hp")
        assert ann.active[probes[7].id]["hp"] != 7
        enters = sim.stats["enters"]
        sim.run(30)
        assert ann.active[probes[7].id]["hp"] == 7
        assert sim.stats["repairs"] == sim.stats["enters"] - enters == 1
        assert not events(ann, probes[7], "leave")
