import math

BAD_LINK = dict(latency=0.08, jitter=0.04, loss=0.3, reorder=0.3, duplicate=0.1)
FAR = (900, 0, 0)
THRIFTY = {"net.thrifty_clients": 0}


def near(a, b, distance=0.011):
    return math.dist(a, b) <= distance


def error(client, entities):
    return max(math.dist(client.active[e.id]["position"], e.position) for e in entities)


def events(client, entity, *kinds):
    return [e for e in client.events if e["id"] == entity.id and e["event"] in kinds]


def presence(client, entity):
    return [event["event"] for event in events(client, entity, "enter", "leave")]


def calls(client, entity, name):
    return [event["value"][0] for event in events(client, entity, "call") if event["name"] == name]


def script_log(client, entity, *names):
    """What the client's script for an active or cached entity was told."""
    return client.eval(f"cellwright.entity({entity.id}, True).logged(*{names!r})")


def cost_of(sim, client, change):
    """The bytes that a change adds to what a client gets over the same time without it."""
    sim.settle()
    sim.run(1)
    before = client.bytes_received
    sim.run(1)
    quiet = client.bytes_received - before
    change()
    sim.run(1)
    return client.bytes_received - before - 2 * quiet
