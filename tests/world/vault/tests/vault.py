"""What the tests of this world share."""

import contextlib
from unittest import mock

import cellwright
from cellwright.gameplay.state import engine


def chests(space=1):
    return cellwright.find(type="Chest", spaceID=space)


def answer(sim, future):
    for _ in range(100):
        if future.done():
            return future.result()
        sim.step()
    raise AssertionError("there was no answer")


@contextlib.contextmanager
def warnings():
    lines = []
    with mock.patch.object(engine, "_warn", lines.append):
        yield lines
