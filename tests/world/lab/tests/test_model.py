"""Random worlds over a link that loses 30%, checked against a plain model of who may see what.

CELLWRIGHT_MODEL_SEEDS=START:STOP runs other seeds than the quick batch.
"""

import math
import os
import random

import cellwright
from cellwright.testing import LoginError, Sim
from helpers import BAD_LINK

RADIUS, MARGIN = 40, 5
PROBE_FIELDS = ("hp", "label", "tiles", "bag", "data", "blob")
STATUE_FIELDS = {"marks": 20, "inscription": 20, "pose": 50, "height": math.inf}


class Model:
    """Does random things to a world, and keeps its own account of the filters and the calls."""

    def __init__(self, sim, seed):
        self.sim = sim
        self.dice = random.Random(seed)
        self.spaces = [1, cellwright.createSpace()]
        self.clients = {}
        self.hidden, self.listed = set(), set()
        self.number = 0
        self.sent_to, self.sent_by = {}, {}
        self.cut_until = {}
        for name in ("ann", "bob", "cyd"):
            self.join(name)

    def place(self):
        return (self.dice.uniform(-60, 60), self.dice.choice((0, 3)), self.dice.uniform(-60, 60))

    def any(self, *types):
        found = [e for e in cellwright.entities.values() if not types or e.className in types]
        return self.dice.choice(found) if found else self.spawn(types[0])

    def any_client(self):
        return self.dice.choice(list(self.clients.values()))

    def next_number(self):
        self.number += 1
        return self.number

    def join(self, name):
        while True:
            try:
                client = self.clients[name] = self.sim.join(name, scripts=False)
                break
            except LoginError as error:
                # At 30% loss each way, a handshake now and then runs out of time.
                assert "answer" in str(error)
        self.sent_to[client], self.sent_by[client] = [], []

    # What can happen.

    def spawn(self, type=None):
        type = type or self.dice.choice(("Probe", "Probe", "Statue", "Spawner"))
        return self.sim.spawn(type, self.place(), space=self.dice.choice(self.spaces + [1] * 4))

    def destroy(self):
        self.any("Probe", "Statue").destroy()

    def assign(self):
        entity, number = self.any("Probe", "Avatar"), self.next_number()
        values = {
            "hp": number,
            "label": f"label {number}",
            "secret": f"secret {number}",
            "rumour": f"rumour {number}",
            "tiles": [number] * self.dice.randrange(4),
            "data": {"list": [number]},
            "blob": self.dice.randbytes(self.dice.choice((0, 20, 900, 4000))),
        }
        setattr(entity, *self.dice.choice(list(values.items())))

    def edit_list(self, items, make):
        start = self.dice.randint(0, len(items))
        end = self.dice.randint(start, min(start + 2, len(items)))
        items[start:end] = [make() for _ in range(self.dice.randrange(3))]

    def edit(self):
        entity = self.any("Probe", "Avatar")
        for _ in range(self.dice.choices((1, 3, 600), (30, 10, 1))[0]):
            self.edit_list(entity.tiles, self.next_number)
        self.edit_list(entity.bag, lambda: {"name": "item", "count": 0})
        if entity.bag:
            self.dice.choice(entity.bag)["count"] += 1
        if entity.data:
            entity.data["list"].append(1)
            entity.data[self.dice.randrange(3)] = self.next_number()

    def carve(self):
        statue = self.any("Statue")
        self.edit_list(statue.marks, self.next_number)
        name = self.dice.choice(("pose", "height", "inscription"))
        setattr(statue, name, str(self.next_number()) if name == "inscription" else self.number)

    def move(self):
        entity = self.any()
        self.dice.choice(
            (
                lambda: setattr(entity, "position", self.place()),
                lambda: entity.moveToPoint(self.place(), self.dice.uniform(5, 60)),
                lambda: entity.teleport(self.dice.choice(self.spaces + [1] * 3), self.place()),
            )
        )()

    def walk(self):
        client = self.any_client()
        x, y, z = client.active[client.player.id]["position"]
        client.move((x + self.dice.uniform(-9, 9), y, z + self.dice.uniform(-9, 9)))

    def ride(self):
        rider, vehicle = self.any(), self.any("Probe")
        try:
            rider.alightVehicle() if rider.vehicle else rider.boardVehicle(vehicle)
        except ValueError:
            pass

    def call(self):
        client = self.any_client()
        self.sent_to[client].append(self.next_number())
        client.player.client.count(self.number)
        self.sent_by[client].append(self.next_number())
        client.call(client.player.id, "note", self.number)
        self.any("Probe").allClients.count(self.next_number())

    def toggle(self, pairs, pair, on, off):
        (off if pair in pairs else on)()
        pairs ^= {pair}

    def filter(self):
        entity, watcher = self.any(), self.any_client().player
        pair = (watcher.id, entity.id)
        self.dice.choice(
            (
                lambda: self.toggle(
                    self.hidden,
                    pair,
                    lambda: entity.hideFrom(watcher),
                    lambda: entity.revealTo(watcher),
                ),
                lambda: self.toggle(
                    self.listed,
                    pair,
                    lambda: watcher.addToManualAoI(entity),
                    lambda: watcher.removeFromManualAoI(entity),
                ),
                lambda: setattr(entity, "layers", self.dice.choice((1, 1, 2, 3))),
                lambda: setattr(watcher, "visibleLayers", self.dice.choice((1, 2, 3, 3))),
                lambda: setattr(entity, "alwaysRelevant", not entity.alwaysRelevant),
                lambda: setattr(entity, "appealRadius", self.dice.choice((0, 70))),
            )
        )()

    def reconnect(self):
        client = self.any_client()
        way = self.dice.choice(("cut", "cut", "address", "take over", "log out"))
        if way == "cut":
            client.link.loss = 1
            self.cut_until.setdefault(client, cellwright.time() + self.dice.uniform(0.5, 6))
        elif way == "address":
            client.link.change_address()
        else:
            self.mend_links(math.inf)
            if way == "log out":
                client.disconnect()
                self.sim.settle()
            self.join(client.name)

    def mend_links(self, time):
        for client in [client for client, until in self.cut_until.items() if until <= time]:
            client.link.loss = BAD_LINK["loss"]
            del self.cut_until[client]

    def step(self):
        self.sim.step()

    def run(self, ticks):
        weights = {
            self.spawn: 6,
            self.destroy: 3,
            self.assign: 12,
            self.edit: 12,
            self.carve: 8,
            self.move: 16,
            self.walk: 3,
            self.ride: 2,
            self.call: 6,
            self.filter: 8,
            self.reconnect: 1,
        }
        for _ in range(ticks):
            for act in self.dice.choices(list(weights), weights.values(), k=self.dice.randrange(7)):
                act()
            self.step()
            self.mend_links(cellwright.time())
        self.mend_links(math.inf)
        self.sim.settle()
        for entity in cellwright.entities.values():
            entity.velocity = (0, 0, 0)
        self.sim.settle()

    # What must then hold.

    def may_see(self, watcher, entity, margin):
        pair = (watcher.id, entity.id)
        if entity is watcher:
            return True
        if entity.className == "Spawner" or entity.spaceID != watcher.spaceID:
            return False
        if pair in self.hidden or not entity.layers & watcher.visibleLayers:
            return False
        reach = max(RADIUS, entity.appealRadius) + margin
        is_near = watcher.position.flatDistTo(entity.position) <= reach
        return is_near or entity.alwaysRelevant or pair in self.listed

    def check_view(self, client, entity, view):
        assert math.dist(view["position"], entity.position) < 0.06
        if entity.className == "Statue":
            distance = client.player.position.flatDistTo(entity.position)
            names = [name for name, reach in STATUE_FIELDS.items() if distance <= reach]
        else:
            names = [*PROBE_FIELDS, "secret" if entity is client.player else "rumour"]
        for name in names:
            assert view[name] == getattr(entity, name), name

    def check_story(self, client):
        inside, last_call = set(), {}
        for event in client.events:
            id = event["id"]
            assert (id in inside) == (event["event"] != "enter"), event
            if event["event"] in ("enter", "leave"):
                inside ^= {id}
            if event["event"] == "call":
                assert event["value"][0] > last_call.get(id, 0), event
                last_call[id] = event["value"][0]
        assert inside == set(client.active)

    def check_calls(self, client):
        own = [e for e in client.events if e["event"] == "call" and e["id"] == client.player.id]
        assert [event["value"][0] for event in own] == self.sent_to[client]
        sent = self.sent_by[client]
        assert [entry[2] for entry in client.player.logged("note") if entry[2] in sent] == sent

    def check(self):
        for client in self.clients.values():
            active, watcher = client.active, client.player
            everything = cellwright.entities.values()
            assert {e.id for e in everything if self.may_see(watcher, e, 0)} <= set(active)
            assert set(active) <= {e.id for e in everything if self.may_see(watcher, e, MARGIN)}
            assert set(active) == {watcher.id} | {e.id for e in watcher.entitiesInAoI()}
            assert set(client.cached) <= set(cellwright.entities) and not client.pending
            for id, view in active.items():
                self.check_view(client, cellwright.entities[id], view)
            self.check_calls(client)
        for client in self.sim.clients:
            self.check_story(client)
        assert self.sim.stats["repairs"] == 0


class BusyModel(Model):
    """With restless entities, overloads, and spells without loss in which the server is thrifty."""

    def __init__(self, sim, seed):
        super().__init__(sim, seed)
        self.restless = []

    def step(self):
        self.restless = [entity for entity in self.restless if not entity.isDestroyed]
        while len(self.restless) < 30:
            self.restless.append(self.spawn("Probe"))
        for entity in self.restless:
            entity.velocity = (self.dice.uniform(-9, 9), 0, self.dice.uniform(-9, 9))
        if self.dice.random() < 0.03:
            self.sim.overload(self.dice.choice((0, 0, 1, 3)))
        for client in self.clients.values():
            if client not in self.cut_until and self.dice.random() < 0.05:
                is_clean = self.dice.random() < 0.7
                for name in ("loss", "jitter", "reorder"):
                    setattr(client.link, name, 0 if is_clean else BAD_LINK[name])
        self.sim.step()


def run_seed(seed, kind=Model):
    dice = random.Random(seed)
    settings = {
        "interest.radius": RADIUS,
        "interest.margin": MARGIN,
        "interest.cache_entities": dice.choice((0, 3, 1024)),
        "interest.cache_seconds": dice.choice((1, 120)),
        "net.bytes_per_second": dice.choice((4000, 65536)),
        "net.thrifty_clients": 0,
        "max_entities": 1000,
    }
    with Sim(seed=seed, settings=settings, near_wrap=seed % 4 == 0, **BAD_LINK) as sim:
        model = kind(sim, seed)
        for _ in range(2):
            model.run(100)
            model.check()
        return sim.stats


def seeds(quick_batch):
    return range(*map(int, os.environ.get("CELLWRIGHT_MODEL_SEEDS", quick_batch).split(":")))


def test_every_client_ends_with_exactly_the_state_that_it_may_see():
    for seed in seeds("0:60"):
        run_seed(seed)


def test_so_it_does_on_a_busy_server():
    runs = [run_seed(seed, BusyModel) for seed in seeds("0:12")]
    assert all(any(stats[name] for stats in runs) for name in ("table_rows", "postponed"))


def test_seeds_that_have_found_faults():
    for seed in (75, 88, 89, 735, 789, 1345, 7848):
        run_seed(seed)
