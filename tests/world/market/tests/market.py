"""What this world's tests share."""

import math

import cellwright
import ledger
from cellwright.testing import Sim

CORNERS = [(x, 0, z) for x in (-15, 15) for z in (-15, 15)]
WEST, EAST = (-15, 0, -15), (15, 0, -15)


def cluster(seed=None, settings=None, **options):
    for record in (ledger.confirmed, ledger.logouts, ledger.notes):
        record.clear()
    return Sim(seed, settings, **{"cells": 4, **options})


def until(sim, condition, seconds=10):
    """Returns how many seconds it took."""
    for ticks in range(round(seconds * 10) + 1):
        if condition():
            return ticks / 10
        sim.step()
    raise AssertionError(f"it did not happen within {seconds} s")


def outcome(sim, future):
    until(sim, future.done)
    return future.result()


def pedlar(sim, position, **properties):
    entity = sim.spawn("Pedlar", position, **properties)
    assert outcome(sim, entity.writeToDB())
    return entity


def kill(sim, *entities):
    """Kills their cells, and waits until they are real again."""
    for cell in {sim.cluster.owner_of(entity) for entity in entities}:
        cell.kill()
    return until(sim, lambda: all(sim.cluster.owner_of(entity) for entity in entities))


def happenings(client):
    """Its events since the last call."""
    events = [(each["event"], each["id"]) for each in client.events]
    client.events.clear()
    return events


def assert_in_line(sim, client):
    """It holds the entities that exist, no others, and their values and places."""
    sim.settle()
    assert client.reason is None, client.reason
    assert set(client.active) == set(cellwright.entities)
    for id, held in client.active.items():
        entity = cellwright.entities[id]
        for name in {"gold", "goods", "mood", "load"} & set(held):
            assert held[name] == getattr(entity, name), (entity, name)
        assert math.dist(held["position"], entity.position) < 0.2, entity
