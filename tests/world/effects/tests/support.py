
BAD_LINK = dict(latency=0.08, jitter=0.04, loss=0.3, reorder=0.3, duplicate=0.1)
ORIGIN = (0, 0, 0)


def noted(client, name):
    """A list in the client's main.py."""
    return client.eval(f"__import__('main').{name}")


def of_type(client, name):
    return {id: each for id, each in client.active.items() if each["type"] == name}


def presence(client, name):
    return [e["event"] for e in client.events if e["type"] == name]
