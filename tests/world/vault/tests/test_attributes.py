"""A cluster cannot save the default space, so those that do name one cell."""

import os
import random
from collections import Counter, OrderedDict, defaultdict, deque
from functools import partial

import cellwright
import things
from cellwright import Vector2, Vector3
from cellwright.saves import spaces
from cellwright.saves.packing import Packer
from cellwright.saves.unpacking import Unpacker
from cellwright.testing import Sim
from vault import chests, warnings


def samples():
    return [
        *(None, True, -3, 2**64, -(10**5000), 0.1, -0.0, float("inf"), "é\ud800", b"\0\xff"),
        *((1, (2,)), {1: [2], (3, 4): None}, {5}, frozenset("ab"), bytearray(b"x"), range(1, 9, 2)),
        *(deque([1, 2], 5), OrderedDict(b=1, a=2), defaultdict(list, a=[1]), Counter("aab")),
        *(Vector2(1, 2), Vector3(0.1, 0.2, 1e-300), things.Mood.CROSS, things.Marks(3)),
        *(things.Spot(1, "a"), things.Coin(5), things.Bag(a=1), things.Brain(7, [things.Coin(1)])),
        *(things.note, things.Coin, things.Brain.wake, cellwright.spawn, cellwright.damage, int),
    ]


def test_plain_data_and_the_worlds_own_objects_come_back_in_another_run():
    with Sim(cells=1) as sim, warnings() as lines:
        chest = sim.spawn("Chest", (0, 0, 0))
        chest.samples, chest.dice = samples(), random.Random(4)
        data, throw = spaces.save(1), chest.dice.random()
    with Sim(cells=1):
        spaces.load(data)
        (chest,) = chests()
        for found, wanted in zip(chest.samples, samples(), strict=True):
            assert type(found) is type(wanted) and found == wanted, type(wanted)
        assert str(chest.samples[6]) == "-0.0"
        assert (chest.samples[16].maxlen, chest.samples[18].default_factory) == (5, list)
        assert chest.dice.random() == throw
        assert chest.log == ["made", "restored"] and not lines


def test_what_was_shared_or_held_itself_still_is_and_does():
    with Sim(cells=1) as sim:
        first, second, gone = (sim.spawn("Chest", (0, 0, 0)) for _ in range(3))
        first.ring = second.ring = [first, {second: gone}]
        first.ring.append(first.ring)
        first.brain = things.Brain(first)
        first.brain.plans.append(first.brain)
        first.friend, first.stuff, second.friend = second, {"all": [second, gone]}, gone
        gone.destroy()
        data = spaces.save(1)
    with Sim(cells=1) as sim:
        sim.spawn("Chest", (0, 0, 0), space=cellwright.createSpace())  # so that ids change
        spaces.load(data)
        first, second = chests()
        assert first.ring is second.ring is first.ring[2] and first.ring[0] is first
        assert first.ring[1][second].isDestroyed and first.ring[1][second].className == "Chest"
        assert first.brain.owner is first and first.brain.plans[0] is first.brain
        assert (first.friend, first.stuff, second.friend) == (second, {"all": [second, None]}, None)


def test_methods_and_functions_travel_by_name():
    with Sim(cells=1) as sim:
        chest = sim.spawn("Chest", (0, 0, 0))
        chest.brain = things.Brain(chest)
        chest.calls = [chest.creak, super(type(chest), chest).creak, chest._Chest__secret]
        chest.setThink(chest.brain.wake, 1)
        chest.later(1, partial(chest.note, "partly"), 2)
        cellwright.later(None, 1, things.note, chest)
        cellwright.later(None, 1, things.note, "the world's own")
        chest.later(2, chest.destroy)
        data = spaces.save(1)
    with Sim(cells=1) as sim:
        spaces.load(data)
        (chest,) = chests()
        assert [call() for call in chest.calls] == ["chest", "lid", "secret"]
        sim.run(1)
        assert (chest.brain.plans, chest.log[-1]) == (["woke"], ("partly", 2))
        assert things.notes == [(chest,)]
        sim.run(1)
        assert chest.isDestroyed


def test_what_cannot_be_saved_is_named_and_the_rest_is_kept():
    with Sim(cells=1) as sim:
        chest = sim.spawn("Chest", (0, 0, 0))
        shared, deep = [1], []
        for _ in range(5000):
            deep = [deep]
        chest.steps, chest.deep, chest.shell = [shared, (n for n in "ab")], deep, os.system
        chest.shared = shared
        chest.later(1, lambda: None)
        cellwright.startTask(chest.doze(), chest)
        with warnings() as lines:
            data = spaces.save(1)
        assert [line.removeprefix(f"Chest {chest.id}: ").split(": ")[0] for line in lines] == [
            f"{what} cannot be saved"
            for what in (
                "doze",
                "the attribute steps",
                "the attribute deep",
                "the attribute shell",
                "the delayed call of <lambda>",
            )
        ]
        assert lines[1].endswith("it holds a generator")
        spaces.load(data)
        assert vars(chests()[0]) == {"log": ["made", "restored"], "shared": [1]}


def test_what_the_scripts_no_longer_have_is_left_out_with_a_warning():
    with Sim(cells=1) as sim:
        chest = sim.spawn("Chest", (0, 0, 0))
        chest.purse = chest.alias = [1, things.Coin(2), 3]
        chest.mood = things.Mood.CALM
        data = spaces.save(1)
    with Sim(cells=1), warnings() as lines:
        del things.Coin
        spaces.load(data)
        assert vars(chests()[0]) == {"log": ["made", "restored"], "mood": things.Mood.CALM}
        assert "purse is left out: the scripts have no things.Coin" in lines[0]
        assert "alias is left out" in lines[1]


def test_what_cannot_be_packed_can_be_carried_by_reference():
    with Sim() as sim:
        chest, heir = sim.spawn("Chest", (0, 0, 0)), sim.spawn("Chest", (0, 0, 0))
        chest.steps, chest.me = (n for n in "ab"), chest
        carried = []
        packer = Packer([chest], carry=lambda value: carried.append(value) or len(carried) - 1)
        record = packer.entity(chest)
        Unpacker({chest.id: heir}.get, None, fetch=carried.__getitem__).entity(heir, record)
        assert heir.steps is chest.steps and heir.me is heir
        assert "the attribute steps cannot be saved" in packer.warnings[0]
