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
