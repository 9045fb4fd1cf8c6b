from cellwright.testing import Sim

ROUGH = dict(latency=0.06, jitter=0.03, loss=0.3, reorder=0.3, duplicate=0.1)


def realm(player="Hero", **options):
    return Sim(settings={"player": player}, **options)


def on_base(sim, id, expression):
    """Evaluates it with `e` as the base entity."""
    return sim.base.eval(f"(lambda e: {expression})(entities[{id}])")


def create(sim, arguments):
    return sim.base.eval(f"cellwright.createEntity({arguments}).id")


def base_journal(sim):
    return sim.base.eval("journal.take()")


def cell_journal():
    import journal  # each Sim has its own

    return journal.take()


def client_journal(client):
    return client.eval("journal.take()")


def heard(client):
    return [each["value"][0] for each in client.events if each.get("name") == "hear"]


# ---- Clusters ----

CORNER = {"cluster.first_border_x": 0, "cluster.first_border_z": 0}
QUARTERS = [(-400, 0, -400), (400, 0, -400), (-400, 0, 400), (400, 0, 400)]
BAD_LINKS = dict(latency=0.02, jitter=0.02, loss=0.2, reorder=0.2, duplicate=0.1)


def cluster(player="Hero", settings=None, **options):
    return Sim(settings={"player": player, **CORNER, **(settings or {})}, cells=4, **options)


def until(sim, condition, seconds=20):
    for _ in range(seconds * 10):
        if found := condition():
            return found
        sim.step()
    raise AssertionError(f"it had not happened after {seconds} s")


def envoys(sim):
    """One on each cell."""
    until(sim, lambda: all(each.region for each in sim.cluster.cells))
    found = [sim.spawn("Envoy", place) for place in QUARTERS]
    assert len({sim.cluster.owner_of(each) for each in found}) == 4
    return found


def ask(sim, envoy, expression):
    """Evaluates it on the envoy's cell, with `e` as the envoy."""
    envoy.results = ()
    envoy.addTimer(0, 0, expression)
    return until(sim, lambda: envoy.results)[0]


def base_of(sim, id):
    """The base that has this entity, or None."""
    holders = [each for each in sim.cluster.bases if each.eval(f"{id} in entities")]
    assert len(holders) <= 1
    return holders[0] if holders else None


def on_its_base(sim, id, expression):
    return base_of(sim, id).eval(f"(lambda e: {expression})(entities[{id}])")
