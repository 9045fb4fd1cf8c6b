"""The stock Player under prediction. tests/world/course tests prediction itself."""

import math
import os
import random
from unittest import SkipTest

import cellwright
from cellwright.testing import Sim

SAMPLES = os.path.abspath("../shared/samples/levels")


def test_a_player_among_jump_pads_is_never_corrected():
    if not os.path.isdir(SAMPLES):
        raise SkipTest("the sample levels are absent")
    settings = {"level": f"{SAMPLES}/quake3/q3dm6ish.bsp", "game": "quake3", "deathmatch": True}
    with Sim(1, settings, latency=0.2, jitter=0.02, loss=0.1) as sim:
        ann = sim.join("ann")
        dice = random.Random(2)
        yaw = fastest_rise = 0
        for _ in range(1800):
            yaw += dice.uniform(-3, 3) if dice.random() < 0.1 else dice.uniform(-0.2, 0.2)
            ann.drive((9 * math.sin(yaw), 0, 9 * math.cos(yaw)), yaw, jump=dice.random() < 0.1)
            sim.step()
            fastest_rise = max(fastest_rise, ann.player.velocity.y)
        assert cellwright.find(type="TriggerPush") and fastest_rise > 12, "a pad threw it"
        assert ann.stats["predictions"] > 1000 and ann.stats["mispredictions"] == 0
