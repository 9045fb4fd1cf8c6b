"""The repository's own world. `cellwright test .` runs these."""

import collections
import math

import cellwright
from cellwright.testing import Sim

FAR_AWAY = (5000, 0, 5000)


def of_type(name):
    return [entity for entity in cellwright.entities.values() if entity.className == name]


def types_in(entities):
    return collections.Counter(entity["type"] for entity in entities.values())


def test_a_plain_login_lands_in_a_busy_street():
    with Sim() as sim:
        assert 2000 < len(cellwright.entities) < 5000
        visitors = [sim.join(name) for name in ("ann", "bob", "cy")]
        sim.settle()
        for visitor in visitors:
            seen = types_in(visitor.active)
            assert seen["Walker"] > 20 and seen["HouseDoor"] > 10 and seen["Visitor"] > 1
        assert visitors[0].active[visitors[1].player.id]["name"] == "bob"


def test_a_visitor_walks_and_opens_doors_on_a_bad_network():
    with Sim(latency=0.08, loss=0.1, reorder=0.2, duplicate=0.05) as sim:
        ann = sim.join("ann", position=(-80, 0, -80))  # away from the keep
        start = ann.player.position.copy()
        farthest = 0
        for _ in range(40):
            sim.run(1)
            farthest = max(farthest, ann.player.position.distTo(start))
        assert farthest > 12
        assert ann.player.doorsOpened >= 4
        assert sim.stats["moves_refused"] == 0 and sim.stats["calls_refused"] == 0


def test_entities_return_from_the_cache_within_five_seconds():
    for seed in range(5):
        with Sim(seed=seed) as sim:
            ann = sim.join("ann")
            sim.run(5)
            assert ann.stats["cache_hits"] > 0


def test_a_door_opens_only_from_nearby_and_shuts_by_itself():
    with Sim() as sim:
        door = sim.spawn("HouseDoor", FAR_AWAY)
        ann = sim.join("ann", position=door.position + (10, 0, 0), scripts=False)
        sim.settle()
        ann.call(door.id, "open")
        sim.run(1)
        assert not door.isOpen

        ann.player.position = door.position + (2, 0, 0)
        ann.call(door.id, "open")
        sim.run(1)
        assert ann.active[door.id]["isOpen"]
        assert ann.active[ann.player.id]["doorsOpened"] == 1
        sim.run(3)
        assert not ann.active[door.id]["isOpen"]


def test_a_door_waits_for_its_model_and_frees_it_on_leaving():
    with Sim() as sim:
        ann = sim.join("ann", position=FAR_AWAY)
        sim.settle()
        assert ann.eval("cellwright.Model('ui/open_prompt.txt').data") == b"Press E to open\n"
        ann.pause_loading()
        door = sim.spawn("HouseDoor", FAR_AWAY, style="pine")
        sim.run(1)
        assert door.id in ann.pending

        ann.pause_loading(False)
        sim.settle()
        assert b"pine door" in ann.eval(f"cellwright.entities[{door.id}].model.data")
        door.position += (100, 0, 0)
        sim.settle()
        assert ann.eval(f"cellwright.cachedEntities[{door.id}].model") is None


def test_a_lantern_exists_only_on_the_client_and_follows_its_door():
    with Sim() as sim:
        ann = sim.join("ann", position=FAR_AWAY)
        door = sim.spawn("HouseDoor", FAR_AWAY, style="iron")
        lantern = f"cellwright.entities[{door.id}].lantern"
        sim.settle()
        assert ann.eval(f"{lantern}.isClientOnly") and not ann.eval(f"{lantern}.isLit")
        assert of_type("Lantern") == []
        ann.call(door.id, "open")
        sim.run(1)
        assert ann.eval(f"{lantern}.isLit")

        for offset, lanterns in [(100, 0), (-100, 1)]:
            door.position += (offset, 0, 0)
            sim.settle()
            assert types_in(ann.active)["Lantern"] == lanterns


def test_a_spawner_replaces_walkers_unseen_by_clients():
    with Sim() as sim:
        spawner = of_type("Spawner")[0]
        ann = sim.join("ann", position=spawner.position, scripts=False)
        population = len(of_type("Walker"))
        for walker in spawner.walkers[:10]:
            walker.destroy()
        sim.run(5.1)
        assert len(of_type("Walker")) == population
        assert spawner.id not in ann.active and types_in(ann.active)["Walker"] > 0


def test_walkers_keep_to_the_streets_and_go_indoors_in_the_end():
    with Sim(settings={"dormancy": False}) as sim:
        first = {walker: walker.position.copy() for walker in of_type("Walker")}
        sim.run(1)
        moved = sum(walker.position.distTo(start) > 0.5 for walker, start in first.items())
        assert moved > 0.95 * len(first)
        sim.run(60)
        assert 0 < sum(walker.isDestroyed for walker in first) < len(first) / 4
        for walker in of_type("Walker"):
            x, _, z = walker.position
            assert min(abs(math.remainder(x, 40)), abs(math.remainder(z, 40))) < 0.01
            assert max(abs(x), abs(z)) < 200.01


def test_a_client_with_lanterns_in_view_logs_out_without_an_error():
    with Sim() as sim:
        ann = sim.join("ann")
        sim.spawn("HouseDoor", ann.player.position, style="iron")
        sim.run(1)
        assert types_in(ann.active)["Lantern"] > 0
        ann.disconnect()
        sim.run(1)
        assert of_type("Visitor") == [] and sim.errors == []
