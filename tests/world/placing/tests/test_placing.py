import math
import pathlib
import sys
import tempfile

import cellwright
from cellwright.testing import Sim, raises

HALL = "levels/hall.map"
YARD = "levels/yard.tmx"


def near(a, b):
    return math.dist(a, b) < 1e-5


def named(name):
    [entity] = cellwright.find(targetname=name)
    return entity


def names():
    return [entity.targetname for entity in cellwright.find(type="Crate")]


def sim_of(*crates, **settings):
    """A level outside the world's folder, with a Crate for each dict of keys."""
    entities = [{"classname": "worldspawn"}, *({"classname": "Crate"} | keys for keys in crates)]
    blocks = (" ".join(f'"{k}" "{v}"' for k, v in keys.items()) for keys in entities)
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "made.ent")
        path.write_text("".join(f"{{ {block} }}\n" for block in blocks))
        return Sim(settings={"level": str(path), **settings})


def test_a_placed_entity_has_its_keys_before_init():
    with Sim():
        crate = named("first")
        assert crate.seen == (7, "Crate", "first", cellwright.levelOf())
        assert (crate.weight, crate.label, list(crate.route)) == (0.5, "oak", [3, 1, 2])
        assert tuple(crate.tint) == (1, 0.5, 0)
        assert (crate.target, crate.delay, crate.message) == ("last", 0.5, "one\ntwo")
        assert (crate.spawnflags, crate.keys["count"], crate.keys["colour"]) == (3, "7", "red")
        assert near(crate.position, (1, 3, 2)) and near(crate.direction, (0, 0, -math.pi / 2))


def test_everything_spawns_then_is_ready_then_the_world_starts():
    with Sim():
        assert sys.modules["main"].events == [
            "init first", "init last", "ready first", "ready last", "start"]


def test_the_level_counts_each_fate():
    with Sim():
        level = cellwright.levelOf(1)
        assert (level.name, level.game, level.format) == (HALL, "quake", "map")
        assert (level.placed, level.spawned, level.filtered, level.clientOnly) == (13, 4, 1, 2)
        assert level.unknown == {"light": 2, "ambient_drip": 1}
        assert near(level.mins, (-16, -0.5, -16)) and near(level.maxs, (16, 0, 16))
        assert len(cellwright.entities) == 4


def test_classnames_name_types_in_levels_and_in_scripts():
    with Sim() as sim:
        assert cellwright.find(classname="misc_crate") == [named("last")]
        assert [each.className for each in cellwright.find(classname="trigger_pad")] == ["Pad"]
        pad = sim.spawn("trigger_pad", (9, 9, 9))
        assert (pad.className, pad.classname, pad.keys, pad.spawnflags) == (
            "Pad", "trigger_pad", {}, 0)
        assert sim.spawn("Crate", (0, 0, 0)).classname == "misc_crate"
        for wrong in "crate", "light":
            with raises(ValueError):
                sim.spawn(wrong, (0, 0, 0))


def test_a_brush_entity_is_solid_unless_it_wants_touches():
    with Sim() as sim:
        [slab], [pad] = cellwright.find(type="func_slab"), cellwright.find(type="Pad")
        assert (slab.physics.solid, pad.physics.solid) == ("brush", "trigger")
        assert tuple(slab.direction) == (0, 0, 0)
        assert abs(slab.placedDirection[1] + math.pi / 2) < 1e-6
        hit = cellwright.trace((0, 1, 0), (10, 1, 0))
        assert hit.entity is slab and abs(hit.position[0] - 4) < 0.01
        crate = sim.spawn("Crate", (-5, 1, 0))
        crate.physics.solid, crate.alwaysActive = "box", True
        sim.step(2)
        assert pad.toucher is crate


def test_numbers_read_as_the_games_read_them_and_junk_leaves_the_default():
    cases = {"12abc": 12, "3.9": 3, " +4": 4, "-0": 0, "1e2": 100, "": 5, "many": 5, "256": 5,
             "-1": 5, "1e999": 5}
    with sim_of(*({"count": text} for text in cases)):
        assert [crate.count for crate in cellwright.find()] == list(cases.values())


def test_skill_and_mode_choose_what_spawns():
    crates = [{"targetname": str(bit), "spawnflags": bit} for bit in (256, 512, 1024, 2048)]
    for settings, missing in [({"skill": 0}, 256), ({}, 512), ({"skill": 2}, 1024),
                              ({"skill": 3}, 1024), ({"deathmatch": True}, 2048)]:
        with sim_of(*crates, **settings):
            assert {"256", "512", "1024", "2048"} - set(names()) == {str(missing)}


def test_quake_3_filters_by_keys():
    keys = {"notsingle": 1, "notfree": 1, "notteam": 1, "gametype": "ffa ctf", "spawnflags": 3840}
    crates = [{"targetname": name, name: value} for name, value in keys.items()]
    with sim_of(*crates, game="quake3"):
        assert names() == ["notteam", "spawnflags"]
    with sim_of(*crates, game="quake3", deathmatch=True):
        assert names() == ["notsingle", "notteam", "gametype", "spawnflags"]


def test_a_script_that_raises_or_hangs_does_not_stop_the_level():
    crates = [{"targetname": label, "label": label} for label in ("raise", "hang", "fine")]
    with sim_of(*crates, **{"script.time_limit": 0.3}) as sim:
        assert [type(error) for error in sim.errors] == [KeyError, cellwright.ScriptTimeout]
        sim.errors.clear()
        assert sys.modules["main"].events[-2:] == ["ready fine", "start"]


def test_a_player_starts_at_the_first_start():
    with Sim() as sim:
        ann = sim.join("ann").player
        assert near(ann.position, (2, 0.75, 3)) and near(ann.direction, (0, 0, 0))
    with sim_of({"classname": "info_player_deathmatch", "origin": "64 0 0"},
                units_per_metre=64) as sim:
        assert near(sim.join("ann").player.position, (1, 0, 0))


def test_a_tiled_map_spawns_by_class_in_any_case():
    with Sim(settings={"level": YARD}) as sim:
        [crate] = cellwright.find()
        assert (crate.count, tuple(crate.tint), crate.label) == (1, (0, 1, 0), "C:\\new")
        assert near(crate.position, (3, 0, 4)) and cellwright.levelOf().unknown == {}
        assert near(sim.join("ann").player.position, (1, 0, 2))


def test_instances_share_a_level_and_nothing_else():
    with Sim() as sim:
        first, second = cellwright.createSpace(HALL), cellwright.createSpace(level=HALL)
        assert cellwright.levelOf(first) is cellwright.levelOf(second)
        crates = cellwright.find(targetname="first")
        assert [crate.spaceID for crate in crates] == [1, first, second]
        crates[1].route.append(9)
        crates[1].keys["count"] = "0"
        third = cellwright.createSpace(HALL)
        [fresh] = cellwright.find(targetname="first", spaceID=third)
        assert (list(fresh.route), fresh.keys["count"]) == ([3, 1, 2], "7")
        assert cellwright.trace((0, 5, 0), (0, -5, 0), space=third).hit
        assert cellwright.levelOf(cellwright.createSpace()) is None
        sim.step()


def test_players_travel_to_an_instance_and_return_to_the_start_when_it_ends():
    with Sim() as sim:
        ann = sim.join("ann")
        yard = cellwright.createSpace(YARD)
        level = cellwright.levelOf(yard)
        [crate] = cellwright.find(spaceID=yard)
        ann.player.teleport(yard, *level.start)
        sim.settle()
        assert ann.eval("cellwright.level()") == YARD and crate.id in ann.active
        cellwright.destroySpace(yard)
        sim.settle()
        assert crate.last_level is level and cellwright.levelOf(yard) is None
        assert ann.eval("cellwright.level()") == HALL and near(ann.player.position, (2, 0.75, 3))


def test_a_space_may_end_while_it_is_being_filled():
    with Sim():
        before = len(cellwright.entities)
        assert cellwright.levelOf(cellwright.createSpace("levels/doomed.ent")) is None
        assert len(cellwright.entities) == before


def test_an_instance_must_be_a_level_inside_the_world():
    outside = str(pathlib.Path(__file__).resolve().parents[1] / HALL)
    with Sim() as sim:
        for name, cause in [("../placing/" + HALL, "escapes"), (outside, "escapes"),
                            ("levels\\..\\..\\x.map", "escapes"), ("a\0.map", "printable"),
                            ("", "1 to"), ("levels/none.map", "none.map"), ("world.toml", "toml")]:
            with raises(ValueError, cause):
                cellwright.createSpace(name)
        with raises(TypeError):
            cellwright.createSpace(3)
        assert sim.stats["spaces"] == 1
