"""Real levels, played by clients that wander and shoot."""

import os
import random
from math import cos, sin, tau
from pathlib import Path
from unittest import SkipTest

import cellwright
from cellwright.testing import Sim

SAMPLES = Path("../shared/samples/levels").resolve()
SECONDS = int(os.environ.get("CELLWRIGHT_SAMPLE_SECONDS", 300))
CLIENTS = 16
WEAPONS = ("rocketlauncher", "grenadelauncher", "shotgun", "blaster")


def act(client, chance):
    player = client.player
    is_stuck = player.velocity.flatDistTo((0, 0, 0)) < 3
    if chance.random() < (0.3 if is_stuck else 0.04):
        yaw = chance.uniform(0, tau)
        wish = (8 * sin(yaw), 0, 8 * cos(yaw))
        client.drive(wish, yaw, chance.uniform(-0.3, 0.3), jump=chance.random() < 0.3)
    if chance.random() < 0.02:
        name = chance.choice(WEAPONS)
        player.inventory.update({name: 1, "rockets": 5, "shells": 5})
        client.call(player.id, "selectWeapon", name)
        client.call(player.id, "fire")
        client.call(player.id, chance.choice(("pressUse", "releaseUse")))


def passed_through_a_floor(before, after):
    """Whether it went down through the level's own brushes, on every path that it might have."""
    if after.y > before.y - 0.3 or before.flatDistTo(after) > 3:
        return False
    corners = (after, (after.x, before.y, after.z), (before.x, after.y, before.z))
    legs = ((cellwright.trace(before, each), cellwright.trace(each, after)) for each in corners)
    return all(any(leg.hit and leg.entity is None for leg in pair) for pair in legs)


def play(path):
    chance, deaths = random.Random(1), 0
    with Sim(settings={"level": str(path)}, latency=0.05, loss=0.02) as sim:
        clients = [sim.join(f"bot{n}", scripts=False) for n in range(CLIENTS)]
        players = [client.player for client in clients]
        level = cellwright.levelOf(players[0].spaceID)
        walked = 0
        for tick in range(SECONDS * 10):
            before = [(player.position.copy(), player.health) for player in players]
            for client in clients:
                act(client, chance)
            sim.step()
            for player, (position, health) in zip(players, before):
                deaths += health > 0 >= player.health
                if health > 0:
                    now = player.position.copy()
                    walked += min(position.flatDistTo(now), 1)
                    assert not passed_through_a_floor(position, now), (path.name, position, now)
                    assert now.y > level.mins[1] - 1, (path.name, position, now)
            if tick % 100 == 0:
                for client in clients:
                    client.events.clear()
        assert walked > CLIENTS * SECONDS, (path.name, walked)
    # A Tiled map's worldspawn is the reader's own.
    total = level.placed - level.filtered - (path.suffix in (".tmx", ".tmj"))
    found = total - sum(level.unknown.values())
    print(f"{path.name}: {found} of {total} entities found a class; {deaths} deaths", flush=True)


def test_each_sample_level_plays():
    if not SAMPLES.is_dir():
        raise SkipTest(f"there are no sample levels in {SAMPLES}")
    rows = (SAMPLES / "SOURCES.tsv").read_text().splitlines()[1:]
    assert rows
    for path in (SAMPLES / row.split("\t")[0] for row in rows):
        if os.environ.get("CELLWRIGHT_SAMPLE", "") in str(path):
            play(path)


def test_a_fall_through_a_floor_would_be_noticed():
    with Sim(settings={"level": "levels/yard.map"}):
        above, low, below = (cellwright.Vector3(0, y, 0) for y in (1, 0, -1))
        assert passed_through_a_floor(low, below) and not passed_through_a_floor(above, low)
