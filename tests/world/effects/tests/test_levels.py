"""A client's level, and the client-only entities in it."""

import math

import cellwright
from cellwright.testing import Sim
from support import BAD_LINK, ORIGIN, noted, of_type, presence

YARD, CELLAR = "levels/yard.map", "levels/cellar.map"


def torches(client):
    return sorted(torch["brightness"] for torch in of_type(client, "Torch").values())


def go(sim, client, space, position=ORIGIN):
    client.player.teleport(space, position)
    sim.settle()
    sim.step(3)


def test_a_client_hears_of_each_change_of_level_once_over_a_bad_link():
    for seed in range(4):
        with Sim(seed, {"level": YARD}, near_wrap=seed % 2 == 1, **BAD_LINK) as sim:
            ann = sim.join("ann")
            cellar, twin = cellwright.createSpace(CELLAR), cellwright.createSpace(CELLAR)
            for space in (cellar, twin, cellwright.createSpace(), 1):
                go(sim, ann, space)
            assert noted(ann, "levels") == [YARD, CELLAR, None, YARD]


def test_the_level_always_goes_with_the_space():
    with Sim(1, {"level": YARD}, **BAD_LINK) as sim:
        ann = sim.join("ann")
        levels = {1: YARD, cellwright.createSpace(CELLAR): CELLAR, cellwright.createSpace(): None}
        seen = set()
        for tick in range(300):
            if tick % 5 in (0, 1, 3):
                ann.player.teleport(list(levels)[tick * tick // 7 % 3], ORIGIN)
            sim.step()
            space, level = ann.eval("cellwright.player().spaceID, cellwright.level()")
            assert level == levels[space] and bool(torches(ann)) <= (level == YARD)
            seen.add(space)
        assert seen == levels.keys()


def test_it_is_sent_only_when_it_changes_and_again_to_a_client_that_takes_over():
    with Sim(settings={"level": YARD}) as sim:
        ann = sim.join("ann")
        sim.settle()
        ann.link.tap()
        go(sim, ann, 1, (5, 0, 0))
        go(sim, ann, cellwright.createSpace(YARD))
        assert YARD.encode() not in ann.link.tapped
        go(sim, ann, cellwright.createSpace(CELLAR))
        assert ann.link.tapped.count(CELLAR.encode()) == 1
        assert sim.join("ann").eval("cellwright.level()") == CELLAR


def test_placed_entities_have_typed_properties_and_raw_keys_and_are_not_on_the_server():
    with Sim(settings={"level": YARD}) as sim:
        ann = sim.join("ann")
        sim.settle()
        [(id, torch)] = of_type(ann, "Torch").items()
        assert (torch["brightness"], tuple(torch["colour"])) == (2.5, (1, 0.5, 0))
        assert tuple(torch["position"]) == (2, 1, 4)
        script = f"cellwright.entities[{id}]"
        assert abs(ann.eval(f"{script}.yaw") - math.pi / 2) < 1e-6
        assert ann.eval(f"{script}.classname, {script}.spawnflags") == ("Torch", 3)
        keys = ann.eval(f"{script}.seen_in_init")
        assert (keys["brightness"], keys["note"]) == ("2.5", "two\nlines")

        crates = {crate["weight"]: id for id, crate in of_type(ann, "Crate").items()}
        assert crates[1] < 0 < crates[2]
        assert ann.eval(f"cellwright.entities[{crates[1]}].cell") is None
        assert [crate.weight for crate in cellwright.find(type="Crate")] == [2]


def test_the_client_filters_and_scales_as_the_server_does():
    with Sim(settings={"level": YARD, "skill": 2, "units_per_metre": 128}) as sim:
        ann = sim.join("ann", scripts=False)
        sim.settle()
        assert torches(ann) == [2.5, 7, 300]


def test_they_come_and_go_with_the_area_of_interest():
    with Sim(settings={"level": YARD}) as sim:
        ann = sim.join("ann")
        walk = {150: [], 199: [], 201: [300], 191: [300], 189: [], 0: [2.5]}
        for x, expected in walk.items():
            go(sim, ann, 1, (x, 0, 0))
            assert torches(ann) == expected, x
        ann.player.setAoIRadius(400)
        sim.settle()
        assert torches(ann) == [2.5, 300]
        assert all(id > 0 for id in ann.cached)


def test_each_space_has_its_own_and_a_destroyed_one_stays_away_until_it_is_neared_again():
    with Sim(settings={"level": YARD}) as sim:
        ann = sim.join("ann")
        sim.settle()
        ann.eval(f"cellwright.destroyEntity({min(of_type(ann, 'Torch'))})")
        go(sim, ann, 1, (20, 0, 0))
        assert torches(ann) == []
        twin = cellwright.createSpace(YARD)
        go(sim, ann, twin)
        go(sim, ann, 1)
        go(sim, ann, cellwright.createSpace(CELLAR))
        assert presence(ann, "Torch") == ["enter", "leave"] * 3
