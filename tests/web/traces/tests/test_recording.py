"""Records one client on a bad link, for client/web/test/traces.test.ts to replay.

Each trace goes into the folder that TRACES names. Lines of this file's own say what else a replay
is to do: `look` (1 with values), `pause` loading, `move`, `drive` and `upload`.
"""

import json
import math
import os
import pathlib
import random

import cellwright
from cellwright.testing import Sim

BAD_LINK = dict(latency=0.08, jitter=0.03, loss=0.15, reorder=0.25, duplicate=0.1)
SEEDS = range(int(os.environ.get("TRACE_SEEDS", 2)))


class Recorded:
    def __init__(self, sim, name, position):
        self.sim = sim
        self.path = pathlib.Path(os.environ["TRACES"], f"{name}-{sim.seed}.trace")
        sim.record(self.path)
        self.client = sim.join("ann", position, scripts=False)

    def note(self, *words):
        with self.path.open("a") as trace:
            print(*words, file=trace)

    def step(self):
        self.sim.step()
        self.note("look", 0)

    def finish(self, **space_data):
        """Beside the trace goes what the server has, of all that the client should now see."""
        self.note("pause", 0)
        self.sim.run(3)
        self.sim.settle()
        self.note("look", 1)
        seen = {id: cellwright.entities.get(id) for id in self.client.active}
        truth = {id: list(getattr(entity, "tiles", [])) for id, entity in seen.items()}
        self.path.with_suffix(".json").write_text(json.dumps([truth, space_data]))


def anywhere():
    return (random.uniform(-70, 70), random.uniform(-3, 3), random.uniform(-70, 70))


def anything(depth=0):
    plain = [None, True, False, 5, -5, 2**63, -2**60, 1.0, -0.0, math.nan, "\ufeffé😀", b"\xff",
             cellwright.Vector3(1, 0.1, 3)]
    if depth == 2 or random.random() < 0.6:
        return random.choice(plain)
    items = [anything(depth + 1) for _ in range(random.randrange(4))]
    return random.choice([items, tuple(items), dict(zip(["a", 7, (1, "b")], items))])


def change_whole(thing):
    name, value = random.choice([
        ("style", random.choice(["oak", "iron", "missing"])),
        ("small", random.randint(-2**15, 2**15 - 1)),
        ("wide", random.randint(-2**63, 2**63 - 1)),
        ("vast", random.getrandbits(64)),
        ("share", random.choice([0.1, math.inf, math.nan])),
        ("exact", random.random()),
        ("raw", random.choice(["text", b"\xfe\xff"])),
        ("blob", random.randbytes(random.choice([3, 3, 3, 3000]))),
        ("spot", anywhere()),
        ("pair", ("a", str(random.random()))),
    ])
    setattr(thing, name, value)


def change_part(thing):
    at = random.randrange(len(thing.tiles) + 1)
    thing.tiles[at:at + random.randrange(3)] = [random.randint(-999, 999)] * random.randrange(3)
    thing.slots[random.randrange(40)] = random.randrange(256)
    random.choice(thing.bag[:3])["marks"].append(random.randint(-128, 127))
    thing.bag[3] = random.choice([None, {"name": "new", "marks": []}])
    key = random.choice(["x", 3, (2, None), b"k"])
    if key in thing.data and random.random() < 0.4:
        del thing.data[key]
    else:
        thing.data[key] = anything()


def change_motion(thing, others):
    choice = random.random()
    if choice < 0.3:
        thing.velocity = (random.uniform(-20, 20), random.choice([0, 1]), random.uniform(-20, 20))
    elif choice < 0.5:
        thing.direction = [random.uniform(-3, 3) for _ in range(3)]
    elif choice < 0.75:
        thing.teleport(None, anywhere(), (0, 0, 1))
    elif thing.vehicle:
        thing.alightVehicle()
    elif thing not in others[:3] and not (vehicle := random.choice(others[:3])).vehicle:
        thing.boardVehicle(vehicle)


def new_thing():
    thing = cellwright.spawn(
        "Thing", anywhere(), tiles=list(range(60)), data={"padding": "p" * 99},
        bag=[{"name": "n" * 30, "marks": []} for _ in range(4)])
    if random.random() < 0.3:
        thing.physics.moveType = "fly"
        thing.acceleration, thing.angularVelocity = (1, 0, -0.5), (0.1, 0.2, 1)
    return thing


def disturb_client(ann, step, spaces):
    client, choice = ann.client, random.random()
    if step % 130 in (120, 129):
        client.player.teleport(spaces[step % 130 == 120], (0, 0, 0))
    elif choice < 0.04:
        client.player.teleport(None, random.choice([anywhere(), (900, 0, 9e5)]), (0, 0, 0))
    elif choice < 0.08:
        ann.note("pause", random.randrange(2))
    elif choice < 0.1:
        size = random.choice([5, 9000])
        ann.note("upload", size)
        client.call(client.player.id, "upload", bytes(size))
    elif choice < 0.25:
        place = anywhere()
        ann.note("move", *place)
        client.move(place)


def test_chaos():
    for seed in SEEDS:
        with Sim(seed, near_wrap=seed % 2 == 1, **BAD_LINK) as sim:
            things = [new_thing() for _ in range(20)]
            ann = Recorded(sim, "chaos", (0, 0, 0))
            spaces = [ann.client.player.spaceID, cellwright.createSpace()]
            for step in range(390):
                if step % 100 == 0:
                    cellwright.setSpaceData(spaces[0], "hour", str(step))
                change_whole(random.choice(things))
                change_part(random.choice(things))
                change_motion(random.choice(things), things)
                random.choice(things).allClients.hear(step, anything())
                if step % 3 == 0:
                    cellwright.spawnTemporary("Flash", anywhere(), serial=step)
                if step % 10 == 0:
                    things.pop(random.randrange(3, len(things))).destroy()
                    things.append(new_thing())
                if step == 200:
                    ann.client.link.change_address()
                if step in (50, 250):
                    ann.client.link.hold()
                if step in (58, 280):
                    ann.client.link.release(reverse=True)
                disturb_client(ann, step, spaces)
                ann.step()
            ann.client.player.teleport(spaces[0], (0, 0, 0))
            for thing in things:
                thing.velocity = thing.acceleration = (0, 0, 0)
                thing.teleport(None, anywhere(), (0, 0, 0))
            ann.finish(hour="300")


def test_brawl():
    """Tables, and a link that is clean for long enough to get unhurried packets."""
    for seed in SEEDS:
        with Sim(seed, {"net.thrifty_clients": 0}, near_wrap=seed % 2 == 1, latency=0.03) as sim:
            things = [sim.spawn("Thing", anywhere(), style="oak") for _ in range(30)]
            ann = Recorded(sim, "brawl", (0, 0, 0))
            for step in range(120):
                for thing in things:
                    thing.velocity = [random.uniform(-9, 9) for _ in range(3)]
                    thing.direction = (0, random.uniform(-1, 1), random.uniform(-3, 3))
                random.choice(things).teleport(None, anywhere(), (0, 0, 0))
                if step == 70:
                    for name, value in BAD_LINK.items():
                        setattr(ann.client.link, name, value)
                ann.step()
            for thing in things:
                thing.velocity = (0, 0, 0)
            ann.finish()
            assert sim.stats["table_rows"] > 1000


def test_driving():
    """For tests/world/course: stairs, slopes, water, a lift, a turntable and a door."""
    places = [(8, 3, 6), (-10, 4, 0), (-12, 1.2, -13), (15, 3, -16), (0, 1, 10)]
    for seed in SEEDS:
        with Sim(seed, near_wrap=seed % 2 == 1, **BAD_LINK) as sim:
            sim.spawn("Target", (2, 0.751, 8))
            lift, table = (cellwright.find(targetname=name)[0] for name in ("lift", "turntable"))
            table.angularVelocity = (0, 0, 1)
            ann = Recorded(sim, "driving", places[0])
            yaw = 0.0
            for step in range(600):
                if step % 60 == 59:
                    ann.client.player.teleport(None, places[step // 60 % 5], (0, 0, 1))
                if step % 20 == 0:
                    lift.physics.moveTo(lift.position + (0, -2 if step % 40 else 2, 0), 1.5)
                yaw += random.uniform(-3, 3) if random.random() < 0.1 else random.uniform(-0.3, 0.3)
                speed = 1 if step % 60 < 15 else 12
                wish = (speed * math.sin(yaw), random.choice([0, 0, 3]), speed * math.cos(yaw))
                jump = random.random() < 0.1
                ann.note("drive", *wish, yaw, 0.3, int(jump))
                ann.client.drive(wish, yaw, 0.3, jump)
                ann.step()
            ann.finish()


def test_players():
    """For tests/world/realm: the client's player changes, and gains and loses its cell part."""
    actions = [
        "e.hasClient or cellwright.findPlayer('ann').giveClientTo(e)",
        "e.destroyCellEntity() if e.cell else e.createCellEntity()",
        "(e.bag.append('coin'), setattr(e, 'gold', e.gold + 1))",
        "e.hasClient and e.client.hear('news')",
    ]
    for seed in SEEDS:
        with Sim(seed, near_wrap=seed % 2 == 1, **BAD_LINK) as sim:
            ann = Recorded(sim, "players", None)
            heroes = [ann.client.id]
            heroes += [sim.base.eval("cellwright.createEntity('Hero').id") for _ in range(2)]
            for _ in range(100):
                hero, action = random.choice(heroes), random.choice(actions)
                sim.base.eval(f"(lambda e: {action})(entities[{hero}])")
                for _ in range(random.choice([0, 1, 6])):
                    ann.step()
            ann.finish()


def test_failures():
    """The player's cell dies, then its gateway, and the next drains, while things change."""
    corner = {"cluster.first_border_x": 0, "cluster.first_border_z": 0}
    for seed in SEEDS:
        with Sim(seed, corner, cells=4, gateways=2, near_wrap=seed % 2 == 1, **BAD_LINK) as sim:
            things = [new_thing() for _ in range(12)]
            ann = Recorded(sim, "failures", (-9, 0, -9))
            for step in range(200):
                living = [each for each in things if sim.cluster.owner_of(each)]
                if living:
                    change_whole(random.choice(living))
                    change_part(random.choice(living))
                    random.choice(living).allClients.hear(step, None)
                if living and step % 12 == 0:
                    things.remove(gone := random.choice(living))
                    gone.destroy()
                if step < 30 or step > 70:
                    cellwright.spawnTemporary("Flash", anywhere(), serial=step)
                    things += [new_thing()] if step % 12 == 0 else []
                if step == 30:
                    ann.client.link.hold()
                if step == 35:
                    sim.cluster.owner_of(ann.client.id).kill()
                if step == 70:
                    ann.client.link.release(reverse=True)
                if step == 100:
                    sim.cluster.gateways[0].kill()
                    sim.cluster.add("gateway")
                if step == 170:
                    sim.cluster.gateways[0].drain()
                ann.step()
            for thing in things:
                if sim.cluster.owner_of(thing):
                    thing.velocity = thing.acceleration = (0, 0, 0)
            ann.finish()
            assert ann.client.reason is None
