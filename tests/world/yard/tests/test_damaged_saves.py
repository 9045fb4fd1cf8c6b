"""No bytes may crash a load. CELLWRIGHT_DAMAGE_ROUNDS sets how many are tried.

A cluster cannot save the default space, so those that do name one cell.
"""

import gzip
import json
import os
import random
from pathlib import Path

import cellwright
from cellwright import SaveError
from cellwright.saves import spaces
from cellwright.testing import raises
from yard import logged, placed, seconds_until, yard

ROUNDS = int(os.environ.get("CELLWRIGHT_DAMAGE_ROUNDS", 300))
FIXTURE = Path(__file__).with_name("version1.save.gz")
ODD_NODES = (None, -1, 2**70, 1e308, "", [], {}, ["same", 0], ["entity", 1], ["space"])


def fixture():
    """The yard at 5.2 s: `left` is opening, a Knight hunts a Dog, and a Listener rides that."""
    return gzip.decompress(FIXTURE.read_bytes())


def refuse(data, text):
    before = list(cellwright.entities.values())
    with raises(SaveError, text):
        spaces.load(data)
    assert list(cellwright.entities.values()) == before


def test_a_save_of_the_first_version_opens_and_goes_on():
    with yard(cells=1) as sim, logged() as lines:
        spaces.load(fixture())
        (knight,), (dog,), (ear,) = (cellwright.find(type=t) for t in ("Knight", "Dog", "Listener"))
        assert (cellwright.time(), placed("left").phase) == (5.2, "opening")
        assert knight.enemy is dog is ear.vehicle
        seconds_until(sim, lambda: dog.health < dog.maxHealth)
        seconds_until(sim, lambda: placed("left").phase == "closed")
    assert not [line for line in lines if line.startswith("warning")]


def test_a_newer_a_cut_and_a_changed_save_are_refused():
    data = fixture()
    with yard():
        refuse(data[:6] + b"\2" + data[7:], "version 2, and this server reads up to 1")
        refuse(b"", "not a save")
        refuse(b"PK" + data, "not a save")
        refuse(data[:-1], "checksum")
        refuse(data[:-1] + b"\xee", "checksum")


def test_a_save_names_nothing_but_the_worlds_own_code_and_levels():
    scripts, cell_part = spaces.unseal(fixture())
    names = (["os", "getpid"], ["builtins", "eval"], ["stock.Monster", "random.seed"])
    names += (["stock.StockEntity", "cache"], ["cellwright.saves.spaces", "load"])
    scripts["entities"][0]["attributes"] |= {f"n{i}": ["named", n] for i, n in enumerate(names)}
    scripts["entities"][0]["attributes"]["n9"] = ["method", ["entity", 1], "__setattr__"]
    with yard(cells=1):
        with logged() as lines:
            spaces.load(spaces.seal(scripts, cell_part))
        assert len([line for line in lines if "is left out" in line]) == 6
        refuse(spaces.seal(scripts | {"level": "../x.map"}, cell_part), "escapes")
        refuse(spaces.seal(scripts | {"level": None}, cell_part), "brush model")


def damage_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 6))):
        at = chance.randrange(len(data))
        if chance.random() < 0.9:
            data[at] = chance.choice((0, 1, 127, 255, data[at] ^ 1 << chance.randrange(8)))
        else:
            data[at:at + chance.randrange(9)] = chance.randbytes(chance.randrange(9))
    return bytes(data)


def damage_tree(scripts, chance):
    holder = scripts = json.loads(json.dumps(scripts))
    key = "entities" if chance.random() < 0.8 else chance.choice(list(holder))
    while isinstance(holder[key], (list, dict)) and holder[key] and chance.random() < 0.9:
        holder = holder[key]
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    holder[key] = chance.choice(ODD_NODES)
    return scripts


def test_damage_behind_a_good_checksum_is_refused_or_gives_a_world_that_runs():
    scripts, cell_part = spaces.unseal(fixture())
    loaded = 0
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        if seed % 3:
            data = spaces.seal(scripts, damage_bytes(cell_part, chance))
        else:
            data = spaces.seal(damage_tree(scripts, chance), cell_part)
        if seed % 25 == 0:
            sim = yard(cells=1)
        before = list(cellwright.entities.values())
        with logged():
            try:
                spaces.load(data)
            except SaveError:
                assert list(cellwright.entities.values()) == before, seed
            else:
                loaded += 1
                sim.step(3)
            if seed % 25 == 24 or seed == ROUNDS - 1:
                sim.close(checks=False)  # scripts may well raise at what they find
    assert ROUNDS / 10 < loaded < ROUNDS * 0.9, loaded
