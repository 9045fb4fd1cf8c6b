"""What the tests of this world share."""

import contextlib
import os
import tempfile

import cellwright
from cellwright.testing import Sim

WEST, EAST, FAR_EAST = (-10, 0, 20), (10, 0, 20), (900, 0, 20)
BAD_LINKS = dict(latency=0.05, jitter=0.04, loss=0.2, reorder=0.2, duplicate=0.1)


def cluster(**options):
    return Sim(cells=4, **options)


def scouts(sim, *places, **attributes):
    found = [sim.spawn("Scout", place, **attributes) for place in places]
    sim.settle()
    return found


def on_cell_of(sim, entity, function):
    """Runs it within a tick of the entity's cell, where other cells' entities are ghosts."""
    outcome = []

    def run():
        try:
            outcome.append(lambda value=function(): value)
        except Exception as error:
            outcome.append(lambda error=error: throw(error))

    cellwright.later(entity, 0, run)
    while not outcome:
        sim.step()
    return outcome[0]()


def throw(error):
    raise error


def logged(entity, *names):
    return [entry[1:] for entry in entity.log if entry[0] in names]


def kill_owner(sim, entity):
    """After a checkpoint, and until it is restored."""
    sim.run(2.5)
    dead = sim.cluster.owner_of(entity)
    dead.kill()
    sim.run(3)
    assert sim.cluster.owner_of(entity) not in (None, dead)


@contextlib.contextmanager
def warnings():
    """A list that gets the server's warnings when the block ends."""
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
            lines += [each for each in file.read().decode().splitlines() if "cannot move" in each]
