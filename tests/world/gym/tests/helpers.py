import math

import cellwright
from cellwright.testing import Sim

PLAYER_BOX = dict(mins=(-0.5, -0.75, -0.5), maxs=(0.5, 1, 0.5))


def awake(**settings):
    return Sim(settings=dict(dormancy=False, **settings))


def near(a, b, distance=0.01):
    assert math.dist(a, b) <= distance, f"{tuple(a)} is not near {tuple(b)}"


def give(entity, **physics):
    for name, value in physics.items():
        setattr(entity.physics, name, value)
    return entity


def thing(position, velocity=(0, 0, 0), space=None, **physics):
    return give(cellwright.spawn("Thing", position, velocity=velocity, space=space), **physics)


def walker(x, z, y=0.75, **physics):
    return thing((x, y, z), solid="box", moveType="walk", **PLAYER_BOX, **physics)


def placed(name):
    (entity,) = cellwright.find(targetname=name)
    return entity


def pusher(name):
    return give(placed(name), solid="brush", moveType="push")


def touched(entity):
    return [other for other, _ in entity.told("touch")]
