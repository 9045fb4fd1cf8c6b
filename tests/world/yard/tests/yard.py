"""What the tests of this world share."""

import contextlib
import os
import tempfile

import cellwright
from cellwright.testing import Sim

FLOOR = -0.75


def void(game=None, cells=None, **settings):
    """No level, and so no gravity."""
    return Sim(settings={**({"game": game} if game else {}), **settings}, cells=cells)


def yard(game="quake", cells=None, **settings):
    return Sim(settings={"level": "levels/yard.map", "game": game, **settings}, cells=cells)


def placed(name):
    (entity,) = [each for each in cellwright.entities.values() if each.keys.get("name") == name]
    return entity


def join(sim, position=None, name="ann"):
    return sim.join(name, position, scripts=False)


def near(actual, expected, within=0.05):
    if isinstance(expected, (int, float)):
        return abs(actual - expected) <= within
    return cellwright.Vector3(actual).distTo(expected) <= within


def calls(client, name):
    return [each["value"] for each in client.events if each.get("name") == name]


def entered(client, type_name):
    enters = (each for each in client.events if each["event"] == "enter")
    return [each for each in enters if each["type"] == type_name]


def seconds_until(sim, condition, most=60):
    start = cellwright.time()
    while not condition():
        assert cellwright.time() < start + most
        sim.step()
    return cellwright.time() - start


@contextlib.contextmanager
def logged():
    """A list that gets the lines of the server's log when the block ends."""
    lines = []
    with tempfile.TemporaryFile() as file:
        saved = os.dup(2)
        os.dup2(file.fileno(), 2)
        try:
            yield lines
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            file.seek(0)
            lines += file.read().decode().splitlines()
