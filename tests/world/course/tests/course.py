import math
import random

import cellwright

# One way, so the round trip is 400 ms; and a tenth of the packets are lost in each direction.
BAD_LINK = dict(latency=0.2, jitter=0.02, loss=0.1)
STANDING = 0.751
STILL = (0, 0, 0)
FRAME_SECONDS = 0.02
# A correction is visible from this many millimetres.
VISIBLE_MM = 10


def driver(sim, position, name="ann"):
    """A client whose player has landed, and is being predicted."""
    client = sim.join(name, position=position)
    client.drive(STILL)
    sim.run(2)
    assert client.eval("cellwright.player().isPredicted")
    return client


def mover(name):
    (found,) = cellwright.find(targetname=name)
    return found


def shown(client):
    return client.shown_position(client.player.id)


def frames(client, entity):
    """Where the client has drawn the entity on each frame since the last call."""
    return client.eval(f"cellwright.frames.pop({(client.name, entity.id)!r})")


def strides(points):
    return [math.dist(a, b) for a, b in zip(points, points[1:])]


def worst_error(client):
    assert client.stats["predictions"] > 5
    return client.stats["worst_prediction_error_mm"]


def walk_to(sim, client, x, z, speed=8):
    """Steers by what the client shows, as a person would."""
    for _ in range(200):
        way_x, way_z = x - shown(client).x, z - shown(client).z
        distance = math.hypot(way_x, way_z)
        if distance < 0.3:
            return client.drive(STILL)
        scale = min(speed / distance, 4)
        client.drive((way_x * scale, 0, way_z * scale), math.atan2(way_x, way_z))
        sim.step()
    raise AssertionError(f"{client.name} is stuck at {shown(client)}")


def wander(sim, client, seconds, seed):
    """Runs, turns and jumps at random. Returns how far the server's player went."""
    dice = random.Random(seed)
    yaw = distance = 0
    for _ in range(seconds * 10):
        yaw += dice.uniform(-3, 3) if dice.random() < 0.1 else dice.uniform(-0.2, 0.2)
        wish = (9 * math.sin(yaw), 0, 9 * math.cos(yaw))
        client.drive(wish, yaw, dice.uniform(-1, 1), jump=dice.random() < 0.1)
        before = tuple(client.player.position)
        sim.step()
        distance += math.dist(before, client.player.position)
    return distance


def come_to_rest(sim, client):
    client.drive(STILL)
    sim.run(2.5)
    assert math.dist(shown(client), client.player.position) < 0.01
