"""Scripts do anything to any body at any time, in hooks too. Run it under the sanitizers."""

import math
import random

import cellwright
from cellwright.testing import Sim
from helpers import PLAYER_BOX, give, thing

SOLIDS = ["none", "trigger", "box", "box", "brush"]
MOVE_TYPES = ["noclip", "none", "fly", "missile", "toss", "bounce", "walk", "push"]


def vector(size):
    return tuple(random.uniform(-size, size) for _ in range(3))


def spot():
    return cellwright.Vector3(0, 3, 0) + vector(3)


class Chaos:
    def __init__(self):
        self.spaces = [1, cellwright.createSpace("levels/gym.map")]
        self.things = []
        self.hooks = 0

    def spawn(self):
        entity = thing(spot(), vector(9), random.choice(self.spaces), **PLAYER_BOX)
        give(entity, solid=random.choice(SOLIDS), moveType=random.choice(MOVE_TYPES))
        entity.on = dict.fromkeys(["touch", "blocked", "reached", "move"], self.hook)
        self.things.append(entity)

    def hook(self, *_):
        self.hooks += 1
        if random.random() < 0.1:
            self.meddle()

    def renew_space(self):
        cellwright.destroySpace(self.spaces.pop())
        self.spaces.append(cellwright.createSpace("levels/gym.map"))

    def meddle(self):
        self.things = [entity for entity in self.things if not entity.isDestroyed]
        while len(self.things) < 40:
            self.spawn()
        one, other = random.sample(self.things, 2)
        together = one.spaceID == other.spaceID
        pushes = one.physics.moveType == "push"
        random.choice([
            lambda: one.destroy(),
            lambda: give(one, solid=random.choice(SOLIDS)),
            lambda: give(one, moveType=random.choice(MOVE_TYPES)),
            lambda: give(one, linked=random.random() < 0.8),
            lambda: give(one, brushModel=random.choice([None, 1, 2, 4, 5])),
            lambda: give(one, owner=other, wishVelocity=vector(9), bounce=2),
            lambda: give(one, team=other if together else None),
            lambda: give(one, angularVelocity=vector(2)),
            lambda: setattr(one, "velocity", vector(random.choice([9, 9, 1e5]))),
            lambda: setattr(one, "acceleration", vector(random.choice([0, 9, 1e7]))),
            lambda: setattr(one, "position", spot()),
            lambda: one.teleport(random.choice(self.spaces), spot()),
            lambda: one.moveToPoint(spot(), 9),
            lambda: one.physics.moveTo(spot(), 9) if pushes else one.physics.stop(),
            lambda: together and not other.vehicle and one.boardVehicle(other),
            lambda: one.alightVehicle(),
            lambda: random.random() < 0.05 and self.renew_space(),
        ])()


def test_nothing_that_scripts_do_breaks_a_step():
    for seed in range(3):
        with Sim(seed, dict(dormancy=False), cells=1) as sim:  # its hooks would write to ghosts
            ann, chaos = sim.join("ann", (0, 0.75, 0)), Chaos()
            for _ in range(300):
                for _ in range(5):
                    chaos.meddle()
                ann.move(spot())
                sim.step()
                for entity in cellwright.entities.values():
                    assert all(map(math.isfinite, (*entity.position, *entity.velocity)))
            assert chaos.hooks > 1000
