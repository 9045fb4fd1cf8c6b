from dataclasses import dataclass, field
from enum import Enum, Flag
from typing import NamedTuple

notes = []


class Mood(Enum):
    CALM = 1
    CROSS = 2


class Marks(Flag):
    RED = 1
    BLUE = 2


class Spot(NamedTuple):
    x: int
    name: str


@dataclass(frozen=True, slots=True)
class Coin:
    worth: int


@dataclass
class Brain:
    owner: object
    plans: list = field(default_factory=list)

    def wake(self):
        self.plans.append("woke")


class Bag(dict):
    pass


def note(*what):
    notes.append(what)
