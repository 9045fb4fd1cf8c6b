"""Logins, and what passes between a client and the server."""

import cellwright
from cellwright import accounts
from cellwright.testing import LoginError, Sim, raises
from page import limit, setting
from sides import HERE, LENGTH_SIZE, both_sides, outcome

REFUSED = LoginError, ValueError
KEEP_ALIVE_SECONDS = 5


def join(sim, name="ann", **options):
    return sim.join(name, HERE, scripts=False, **options)


def test_logins():
    settings = {setting("Clients"): 5, setting("A token's life"): 100,
                "accounts.allow_registering": True}
    with Sim(settings=settings) as sim:
        both_sides("A player's name", lambda n: join(sim, "x" * n), REFUSED, "a name must")
        both_sides("Login data", lambda n: join(sim, data=bytes(n)), REFUSED, "login data")
        both_sides("A password", lambda n: join(sim, "bob", password="x" * n, register=True),
                   REFUSED, "password")

        most = limit("A token")
        spare = (most - len(sim.token("dan", note=""))) * 3 // 4
        token = sim.token("dan", note="x" * spare)
        assert len(token) >= most - 1 and join(sim, "dan", token=token)
        with raises(REFUSED, str(most)):
            join(sim, "dan", token=token.ljust(most + 1, "x"))
        join(sim, "eve", token=sim.token("eve", 100 + 29))
        with raises(LoginError, "token_seconds"):
            join(sim, "eve", token=sim.token("eve", 100 + 32))
        with raises(LoginError, "full"):
            join(sim, "fay")

        both_sides("A ban's reason", lambda n: outcome(sim, accounts.ban("bob", "x" * n)))
        both_sides("A ban's length", lambda n: outcome(sim, accounts.ban("bob", "", n)))


def check_refusal_after(row, sim, cause):
    start = cellwright.time()
    with raises(LoginError, cause):
        join(sim)
    assert 0 < cellwright.time() - start - limit(row) < 4


def test_waits_of_a_login():
    with Sim(settings={"player": "Clerk", "tick_rate": 2}) as sim:
        join(sim)
        check_refusal_after("A login's wait for the base", sim, "not ready")

    with Sim(settings={"player": "Chest", "tick_rate": 2}) as sim:
        import main  # each Sim has its own

        # Not before, since its credentials need the store too.
        main.login_watchers.append(lambda: setattr(sim.store, "delay", 1000))
        check_refusal_after("A login's wait for its stored player", sim, "this player in time")
        sim.store.delay = 0


def test_calls_and_channels():
    with Sim(settings={"net.bytes_per_second": 10**7}) as sim:
        ann, row = join(sim), "A call's arguments, to or from a client"
        both_sides(row, lambda n: ann.player.client.download(bytes(n - LENGTH_SIZE)))
        both_sides(row, lambda n: ann.call(ann.id, "upload", bytes(n - LENGTH_SIZE)), ValueError)
        sim.settle()
        assert ann.player.uploads == 1 and ann.bytes_received > limit(row)

        both_sides("A channel's name", lambda n: cellwright.channel("x" * n), ValueError)
        most = limit("A client's channels")
        channels = [cellwright.channel(f"c{n}") for n in range(most + 1)]
        for each in channels:
            each.join(ann.player)
        sim.step()
        assert [len(each.members) for each in channels] == [1] * most + [0]

        most = limit("A reason for closing")
        for size in most, most + 1:
            client = join(sim)
            client.player.disconnect("x" * size)
            sim.run(1)
            assert client.reason == "x" * most


def test_a_client_that_is_behind():
    settings = {setting("Bytes to a client"): 5000, setting("Calls from a client"): 1}
    with Sim(settings=settings) as sim:
        clients = [join(sim, name) for name in ("ann", "bob")]
        size, most = 1 << 16, limit("Unacknowledged calls to a client")
        header = 5  # a call's number, method and size
        for more, client in enumerate(clients):
            for number in range(most // size):
                extra = more if number == 0 else 0
                client.player.client.download(bytes(size - 32 - header - LENGTH_SIZE + extra))
        before = clients[0].bytes_received
        sim.run(10)
        assert 0.9 * 50_000 < clients[0].bytes_received - before <= 50_000 + limit("A datagram")
        assert clients[0].reason is None and f"{most >> 20} MiB of calls" in clients[1].reason

        cat, most = join(sim, "cat"), limit("Calls that wait their turn")
        player, start = cat.player, cellwright.time()
        for data in [b""] * 30 + [bytes((most - 1000) // 8)] * 8:
            cat.call(cat.id, "upload", data)
            sim.step()
        sim.run(9)
        assert cat.reason is None and abs(player.uploads - (cellwright.time() - start)) <= 1
        cat.call(cat.id, "upload", bytes(1000))
        sim.run(1)
        assert "net.calls_per_second" in cat.reason and player.isDestroyed


def test_speed_silence_and_the_cache():
    settings = {setting("A player's own speed"): 10, setting("A client's silence"): 8,
                setting("Entities in a client's cache"): 2,
                setting("An entity's time in the cache"): 5}
    with Sim(settings=settings) as sim:
        things = [sim.spawn("Thing", HERE) for _ in range(3)]
        ann = join(sim)
        for gone, thing in enumerate(things, 1):
            sim.run(0.5)
            thing.position = (9000, 0, 0)
            sim.run(0.5)
            assert set(ann.cached) == {each.id for each in things[:gone][-2:]}
        sim.run(4)
        assert set(ann.cached) == {things[-1].id}
        sim.run(2)
        assert not ann.cached

        saved_seconds = 1.5
        for x, is_taken in (10 * saved_seconds + 1, False), (10 * saved_seconds - 1, True):
            ann.move((x, 0, 0))
            sim.run(2)
            assert (ann.player.position.x == x) == is_taken

        player = ann.player
        ann.move(HERE)
        sim.step(2)
        ann.link.loss = 1
        sim.run(8 + KEEP_ALIVE_SECONDS - 1)
        assert not player.isDestroyed
        sim.run(2)
        assert player.isDestroyed


def test_large_calls_that_were_saved_up():
    with Sim(settings={"net.calls_per_second": 100}) as sim:
        half = limit("Arguments of a client's calls in one tick") // 2 - LENGTH_SIZE
        for more in 0, 1:
            client = join(sim, f"ann{more}")
            for _ in range(504):  # which hold the queue until both have arrived
                client.call(client.id, "idle")
            for size in half, half + more:
                client.call(client.id, "upload", bytes(size))
            sim.run(7)
            first, second = client.player.times
            assert (client.player.uploads, round((second - first) * 10)) == (2, more)
