"""The Python half of saves.c: seeds that hold each kind of object, and loading any bytes."""

import json
import random
import zlib
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass
from enum import Enum, Flag
from functools import partial
from typing import NamedTuple

import cellwright
from cellwright.saves import spaces

# It is most of a small save, so seeds leave it out. An input that has its own overrides it.
RANDOM_STATE = b'{"random":%s,' % json.dumps(random.Random(0).getstate()).encode()


class Mood(Enum):
    CALM = 1


class Marks(Flag):
    RED = 1
    BLUE = 2


class Spot(NamedTuple):
    x: int


@dataclass
class Brain:
    owner: object

    def wake(self):
        pass


def plain_data(thing):
    thing.kept = [2**70, 0.5, "é", b"\0", (1,), {(3,): None}, {5}, frozenset("a"), bytearray(b"x")]
    thing.kept += [thing.kept, range(9), deque([1], 5), OrderedDict(b=1), defaultdict(list, a=[])]


def objects(thing):
    thing.kept = [Mood.CALM, Marks(3), Spot(1), Brain(thing), cellwright.Vector3(1, 2, 3), Spot]
    thing.kept.append(cellwright.trace((0, 1, 0), (0, -1, 0)))
    thing.since, thing.friend = 1.5, thing


def calls(thing):
    thing.setThink(Brain(thing).wake, 0.1)
    thing.kept = thing.later(0.1, partial(thing.note, 1), 2)
    cellwright.later(None, 0.2, thing.note, cellwright.spawn)
    thing.addTimer(0.1, 0.1, "data")
    thing.addProximity(5)
    cellwright.setSpaceData(1, "hour", "noon")


def make_saves():
    (thing,) = cellwright.entities.values()
    saves = []
    for furnish in plain_data, objects, calls:
        furnish(thing)
        scripts, cell_part = spaces.unseal(spaces.save(1))
        del scripts["random"]
        saves.append((json.dumps(scripts, separators=(",", ":")).encode(), cell_part))
    return saves


def load(text, cell_part):
    """Returns whether it was taken. Any exception is a finding."""
    text = RANDOM_STATE + text[1:]
    body = text + cell_part
    header = spaces._HEADER.pack(spaces.MAGIC, spaces.VERSION, zlib.crc32(body), len(text))
    before = list(cellwright.entities.values())
    try:
        spaces.load(header + body)
    except cellwright.SaveError:
        assert list(cellwright.entities.values()) == before
        return False
    return True
