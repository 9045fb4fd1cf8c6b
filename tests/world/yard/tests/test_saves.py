"""A loaded world goes on exactly as the saved one does. CELLWRIGHT_SAVE_SEEDS=0:500 runs more.

A cluster cannot save the default space, so those that do name one cell.
"""

import gc
import os
import random
from functools import cache
from pathlib import Path
from types import BuiltinMethodType, MethodType

import cellwright
from cellwright import Vector3
from cellwright.saves import spaces
from cellwright.testing import Sim, raises
from yard import logged, placed, seconds_until, yard

SEEDS = range(*map(int, os.environ.get("CELLWRIGHT_SAVE_SEEDS", "0:12").split(":")))
KEEP = Path(__file__).resolve().parents[4] / "entities/levels/keep.map"
LEVELS = os.environ.get("CELLWRIGHT_SAVE_LEVEL", f"levels/yard.map:{KEEP}").split(":")
GAMES = ("quake", "quake2", "quake3")
MONSTERS = ("Soldier", "Tank", "Knight", "Dog", "Ogre", "Imp")
WEAPONS = ("shotgun", "grenadelauncher", "rocketlauncher", "nailgun")
ENGINE = "className spaceID position direction velocity nextThink vehicle alwaysActive".split()
PHYSICS = "solid moveType mins maxs linked wishVelocity isMoving owner team brushModel".split()


def plain(value):
    if value is None or isinstance(value, (int, float, str)):
        return value
    if isinstance(value, cellwright.Entity):
        return "entity", value.id, value.isDestroyed
    if isinstance(value, (MethodType, BuiltinMethodType)):
        return plain(value.__self__), value.__name__
    if isinstance(value, dict):
        return [(plain(key), plain(each)) for key, each in value.items()]
    if isinstance(value, (list, tuple, Vector3)):
        return [plain(each) for each in value]
    if isinstance(value, set):
        return sorted(value)
    if hasattr(value, "__dict__"):
        return type(value).__name__, plain(vars(value))
    return value


@cache
def declared(kind):
    return [name for name in dir(kind) if type(getattr(kind, name, 0)).__name__ == "Property"]


def picture():
    """All that scripts can see, in the order in which they would see it."""
    rows = {"time": cellwright.time(), "random": hash(random.getstate()[1])}
    rows["order"] = list(cellwright.entities.keys())
    rows["nearby"] = plain(cellwright.entitiesInBox((-500, -500, -500), (500, 500, 500)))
    for entity in cellwright.entities.values():
        row = {name: getattr(entity, name) for name in (*ENGINE, *declared(type(entity)))}
        row.update({name: getattr(entity.physics, name) for name in PHYSICS}, **vars(entity))
        rows.update({(entity.id, name): plain(value) for name, value in row.items()})
    return rows


def meddle(sim, chance):
    """It stands in for players, who are not saved. All its choices come from `chance`."""
    entities = list(cellwright.entities.values())
    actors = [each for each in entities if getattr(each, "health", 0) > 0 and hasattr(each, "gib")]
    target = chance.choice(entities)
    middle = (target.physics.absMins + target.physics.absMaxs) * 0.5
    point = middle + (chance.uniform(-3, 3), chance.uniform(0.5, 2), chance.uniform(-3, 3))
    if len(actors) < 14:
        actor = sim.spawn(chance.choice((*MONSTERS, "Player", "Player")), point)
        actor.position = point
        actor.alwaysActive = chance.random() < 0.8
        return
    actor, other = chance.sample(actors, 2)
    action = chance.randrange(8)
    if action == 0:
        cellwright.use(target, actor, actor)
    elif action == 1:
        actor.teleport(None, point)
    elif action == 2:
        actor.moveToEntity(other.id, 4)
    elif action == 3:
        ear = sim.spawn("Listener", actor.position + (0, 1, 0))
        ear.addProximity(chance.uniform(1, 9), 0, other)
        for _ in range(3):
            ear.addTimer(chance.choice((0.5, 1)), chance.choice((0, 0.5)), [other, "ring"])
        ear.boardVehicle(actor) if chance.random() < 0.5 else ear.moveToPoint(point, 3)
        ear.later(chance.uniform(2, 9), ear.destroy)
    elif actor.className == "Player":
        name = chance.choice(WEAPONS)
        actor.inventory.update({name: 1, "rockets": 5, "shells": 5, "nails": 5})
        actor.selectWeapon(0, name)
        actor.move(chance.uniform(-3, 3), 6)
        actor.yaw = (other.position - actor.position).yaw
        actor.fire()
    else:
        actor.hunt(other)


def play(sim, seed, ticks):
    for tick in ticks:
        chance = random.Random(f"{seed} {tick}")
        for _ in range(2):
            meddle(sim, chance)
        sim.step()
        yield


def world(seed, sim_seed):
    settings = {"level": LEVELS[seed % len(LEVELS)], "game": GAMES[seed % 3]}
    settings |= {"dormancy": seed % 4 == 3, "tick_rate": 10 + seed % 5 * 5}
    return Sim(sim_seed, settings, cells=1)


def test_a_loaded_world_goes_on_exactly_as_the_saved_one_does():
    seen = set()
    for seed in SEEDS:
        saved_at = random.Random(seed).randrange(10, 200)
        afterwards = range(saved_at, saved_at + 40)
        with world(seed, seed) as sim:
            list(play(sim, seed, range(saved_at)))
            with logged() as lines:
                data = spaces.save(1)
            assert not lines, lines
            for each in cellwright.entities.values():
                seen |= {each.className, getattr(each, "phase", ""), each.vehicle and "rider"}
            expected = [picture(), *(picture() for _ in play(sim, seed, afterwards))]
        with world(seed, seed + 1) as sim:
            sim.step(2)
            assert spaces.load(data) == 1
            actual = [picture(), *(picture() for _ in play(sim, seed, afterwards))]
        for tick, (wanted, found) in enumerate(zip(expected, actual, strict=True)):
            if wanted != found:
                rows = [(key, wanted.get(key), found.get(key)) for key in wanted | found]
                faults = [row for row in rows if row[1] != row[2]][:3]
                raise AssertionError(f"seed {seed}, {tick} ticks after the load: {faults}")
    assert {"opening", "Rocket", "Grenade", "Train", "rider"} <= seen, seen


def test_a_save_loads_over_the_delayed_calls_that_it_was_made_with():
    with yard(cells=1) as sim:
        bell = sim.spawn("Bell", (0, 0, 0), targetname="late")
        bell.later(1, bell.use)
        data = spaces.save(1)
        for _ in range(2):
            spaces.load(data)
        sim.run(2)
        assert len(cellwright.find(targetname="late")[0].uses) == 1


def test_a_load_leaves_the_collector_as_it_found_it():
    with yard(cells=1):
        data = spaces.save(1)
        for switch, is_on in (gc.disable, False), (gc.enable, True):
            switch()
            spaces.load(data)
            with raises(cellwright.SaveError):
                spaces.load(data[:-1])
            assert gc.isenabled() == is_on


def test_a_door_saved_in_mid_swing_keeps_its_timing_in_a_world_whose_clock_is_elsewhere():
    with yard(cells=1) as sim:
        sim.run(50)
        door = placed("left")
        door.use()
        sim.step(2)
        assert door.phase == "opening"
        data, position = spaces.save(1), door.position.copy()
        seconds = seconds_until(sim, lambda: door.phase == "closed")
    with yard(cells=1) as sim:
        ann = sim.join("ann", position + (0, 0, -6), scripts=False)
        now = cellwright.time()
        spaces.load(data)
        door = placed("left")
        assert (cellwright.time(), door.position, door.phase) == (now, position, "opening")
        assert placed("right").physics.isMoving
        assert abs(seconds_until(sim, lambda: door.phase == "closed") - seconds) < 1e-6
        sim.settle()
        doors = {each.id for each in cellwright.find(type="Door")}
        shown = {number for number, each in ann.active.items() if each["type"] == "Door"}
        assert door.id in shown <= doors and len(doors) == 5


def test_a_stock_monster_saved_late_in_one_run_attacks_at_once_early_in_another():
    with yard(cells=1) as sim:
        sim.run(100)
        ann = sim.join("ann", (0, 0, -20), scripts=False)
        sim.spawn("Knight", (0, 0, -18.5))
        seconds_until(sim, lambda: ann.player.health < 100)
        data = spaces.save(1)
    with yard(cells=1) as sim:
        ann = sim.join("ann", (0, 0, -20), scripts=False)
        spaces.load(data)
        assert cellwright.find(type="Knight")[0].enemy is ann.player
        seconds_until(sim, lambda: ann.player.health < 100, most=3)


def test_a_delayed_target_fires_in_each_copy_of_an_instance_though_its_trigger_has_gone():
    with yard() as sim:
        space = cellwright.createSpace("levels/yard.map")
        (trigger,) = cellwright.find(type="TriggerOnce", spaceID=space)
        trigger.use()
        sim.step(3)
        assert trigger.isDestroyed
        data = spaces.save(space)
        cellwright.destroySpace(space)
        copies = [spaces.load(data), spaces.load(data)]
        bells = [cellwright.named("bell", each)[0] for each in (1, *copies)]
        assert [len(bell.uses) for bell in bells] == [0, 0, 0]
        sim.run(1)
        assert [len(bell.uses) for bell in bells] == [0, 1, 1]
