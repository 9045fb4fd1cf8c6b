"""Logging in and out, and surviving the network."""

import cellwright
from cellwright.testing import LoginError, Sim, raises
from helpers import BAD_LINK, calls, presence

ORIGIN = (0, 0, 0)


def test_a_refused_client_is_told_why():
    with Sim(settings={"max_clients": 1}, **BAD_LINK) as sim:
        for name, reason in [("banned", "you are banned"), ("nobody", "refused"), ("a\nb", "name")]:
            with raises(LoginError, reason):
                sim.join(name)
        with raises(LoginError, "script failed"):
            sim.join("crash")
        assert isinstance(sim.errors.pop(), KeyError)
        assert sim.join("zoë").player.loginName == "zoë"
        with raises(LoginError, "full"):
            sim.join("bob")
        assert sim.stats["players"] == 1


def test_logging_out_runs_the_hooks_and_others_see_the_player_go():
    with Sim(**BAD_LINK) as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        sim.settle()
        ann.call(ann.player.id, "note", 1)
        ann.disconnect()
        sim.settle()
        ends = ann.player.logged("note", "onLogout", "onDestroy")
        assert [entry[0] for entry in ends] == ["note", "onLogout", "onDestroy"]
        assert ann.active == {} and presence(bob, ann.player) == ["enter", "leave"]


def test_F37_a_dropped_client_gets_its_last_calls_and_is_told_why():
    drops = {"bye": lambda p: p.disconnect("bye"), "destroyed": lambda p: p.destroy()}
    for reason, drop in drops.items():
        with Sim(latency=0.05, loss=0.2) as sim:
            sim.spawn("Probe", ORIGIN)
            ann = sim.join("ann")
            ann.player.client.count(1)
            drop(ann.player)
            sim.settle()
            assert reason in ann.reason and calls(ann, ann.player, "count") == [1]
            assert ann.player.isDestroyed and sim.stats["players"] == 0


def test_a_client_that_stays_cut_off_is_let_go_on_time():
    with Sim(settings={"net.timeout_seconds": 10}) as sim:
        ann = sim.join("ann")
        ann.link.loss = 1
        sim.run(10)
        assert not ann.player.isDestroyed and ann.reason is None
        sim.run(5.5)  # a link may have been quiet for up to 5 s before it was cut
        assert ann.player.logged("onLogout") and ann.player.isDestroyed and ann.reason
        assert sim.stats["timeouts"] == 1


def test_F25_F26_F30_a_client_cut_off_for_30_s_resumes_from_a_new_address():
    with Sim(latency=0.05, loss=0.1) as sim:
        probes = [sim.spawn("Probe", ORIGIN, blob=bytes(500)) for _ in range(100)]
        ann = sim.join("ann")
        sim.settle()
        ann.link.loss = 1
        for second in range(30):
            probes[0].hp = second
            probes[1].allClients.count(second)
            ann.call(ann.player.id, "note", second)
            sim.run(1)
        before = ann.bytes_received
        ann.link.change_address()
        ann.link.loss = 0.1
        sim.settle()
        assert ann.bytes_received - before < 2500
        assert ann.active[probes[0].id]["hp"] == 29
        assert calls(ann, probes[1], "count") == list(range(30))
        assert [entry[2] for entry in ann.player.logged("note")] == list(range(30))

        sim.run(60)
        assert ann.reason is None and not ann.player.logged("onLogout")
        assert all(presence(ann, probe) == ["enter"] for probe in probes)
        assert sim.stats["address_changes"] == 1


def test_F20_F25_F26_a_second_login_takes_the_player_over():
    with Sim(**BAD_LINK) as sim:
        friend, hidden = sim.spawn("Probe", (900, 0, 0)), sim.spawn("Probe", ORIGIN)
        old = sim.join("ann")
        old.player.secret = "FIRST"
        old.player.addToManualAoI(friend)
        hidden.hideFrom(old.player)
        old.move((1, 0, 0))
        sim.settle()
        new = sim.join("ann")
        old.link.tap()
        assert new.player is old.player and new.active[new.player.id]["secret"] == "FIRST"
        new.player.secret = "SECOND"
        new.move((2, 0, 0))
        sim.settle()
        assert "another client logged in" in old.reason and b"SECOND" not in old.link.tapped
        sim.run(60)
        assert set(new.active) == {new.player.id, friend.id} and new.reason is None
        assert new.player.position == (2, 0, 0) and not new.player.logged("onLogout")


def test_a_client_that_was_dropped_while_cut_off_is_told_why_when_it_is_back():
    with Sim(**BAD_LINK) as sim:
        old = sim.join("ann")
        old.link.loss = 1
        sim.join("ann")
        sim.run(15)
        old.link.loss = 0.3
        old.link.change_address()
        sim.settle()
        assert "another client logged in" in old.reason


def test_F25_F26_a_second_login_takes_over_while_the_old_link_is_cut():
    for is_held in (False, True):
        with Sim(latency=0.05) as sim:
            old = sim.join("ann")
            if is_held:
                old.link.hold()
            else:
                old.link.loss = 1
            old.player.blob = bytes(50_000)
            sim.run(10)
            new = sim.join("ann")
            before = cellwright.time()
            sim.settle()
            assert cellwright.time() - before < 5
            assert new.player is old.player and new.active[new.player.id]["blob"] == bytes(50_000)
            old.call(old.player.id, "note", 1)
            old.link.loss = 0
            old.link.release()
            sim.run(60)
            assert old.reason and new.reason is None and not new.player.logged("note", "onLogout")


def test_junk_and_replayed_datagrams_change_nothing():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.link.hold()
        ann.player.client.count(1)
        sim.step()
        datagram = ann.link.held[-1]
        ann.link.release()
        for bad in (datagram, datagram[:-1], datagram[:5] + b"x" + datagram[6:], b"", bytes(2000)):
            ann.link.inject(bad)
        sim.settle()
        assert calls(ann, ann.player, "count") == [1] and ann.reason is None
