"""A gateway dies, drains or falls silent, and its clients resume on another."""

import cellwright
import ledger
from cellwright.testing import LoginError, Sim, raises
from market import CORNERS, WEST, assert_in_line, cluster, happenings, kill, until


def resumes(sim, client):
    """Whether a call gets through, both ways, within 6 s."""
    happenings(client)
    for number in range(60):
        client.call(client.id, "note", number)
        sim.step()
    client.player.client.hear(1)
    sim.settle()
    return ledger.notes[-10:] == list(range(50, 60)) and happenings(client) == [("call", client.id)]


def test_clients_resume_as_the_same_players():
    with cluster(gateways=2, latency=0.05, loss=0.1, reorder=0.1) as sim:
        ann, bob = sim.join("ann", WEST, token=sim.token("ann")), sim.join("bob", WEST)
        ids = ann.id, bob.id
        sim.settle()
        sim.cluster.gateways[0].kill()
        assert resumes(sim, ann)
        sim.cluster.add("gateway")
        sim.cluster.gateways[0].kill()
        assert resumes(sim, ann) and resumes(sim, bob)
        sim.run(45)
        assert (ann.id, bob.id) == ids and ledger.logouts == []
        assert_in_line(sim, ann)
        ann.disconnect()
        until(sim, lambda: ledger.logouts == [ids[0]])


def test_F25_F26_the_old_link_is_replaced_and_its_end_changes_nothing():
    with cluster(None, {"cluster.lease_seconds": 20, "net.timeout_seconds": 5}, gateways=2) as sim:
        ann = sim.join("ann", WEST)
        old = sim.cluster.gateways[0]
        old.pause(12)
        old.cut(14)  # so it wakes to time its client out before it hears of the resuming
        assert resumes(sim, ann)
        sim.run(10)
        assert old.is_running and ledger.logouts == []
        assert resumes(sim, ann)


def test_a_cut_of_the_clients_own_link_loses_no_call():
    for seed in range(4):
        with cluster(seed, gateways=2, latency=0.05) as sim:
            ann = sim.join("ann", WEST)
            ann.link.loss = 1
            for number in range(80):
                ann.call(ann.id, "note", number)
                sim.step()
            ann.link.loss = 0.1
            sim.run(3)
            sim.settle()
            assert ledger.notes == list(range(80))


def test_a_seat_waits_for_the_time_out_even_as_it_moves_and_is_restored():
    with cluster(None, {"net.timeout_seconds": 12}) as sim:
        ann = sim.join("ann", WEST)
        id, player = ann.id, ann.player
        sim.cluster.gateways[0].kill()
        sim.run(3)
        player.position = (15, 0, 15)
        sim.run(2)
        waited = 5 + kill(sim, player)
        waited += until(sim, lambda: ledger.logouts == [id], 20)
        assert 12 <= waited <= 14.5 and id not in cellwright.entities


def test_a_client_that_comes_too_late_is_told_so():
    with cluster(None, {"net.timeout_seconds": 3}) as sim:
        ann = sim.join("ann", WEST)
        sim.cluster.gateways[0].kill()
        until(sim, lambda: ledger.logouts)
        sim.cluster.add("gateway")
        until(sim, lambda: ann.reason)
        assert ann.reason == "the session has ended, and cannot be resumed"


def test_a_gateway_and_a_cell_may_die_together():
    for ticks in (0, 25, 32, 33, 34, 40):
        with cluster(gateways=2) as sim:
            ann = sim.join("ann", WEST)
            id = ann.id
            sim.run(1)
            sim.cluster.gateways[0].kill()
            sim.step(ticks)
            kill(sim, id)
            assert resumes(sim, ann) and ann.id == id and ledger.logouts == []


def test_a_server_that_is_alone_offers_no_resuming():
    with Sim(cells=1) as sim:
        ann = sim.join("ann")
        ann.link.hold()
        sim.run(5)
        assert {datagram[0] for datagram in ann.link.held} == {6}  # packets, and no handshake


def test_F38_a_wrong_secret_changes_nothing():
    for comes_back in (True, False):
        with cluster(None, {"net.timeout_seconds": 15}) as sim:
            ann, bob = sim.join("ann", WEST), sim.join("bob", WEST)
            id = ann.id
            sim.cluster.gateways[0].kill()
            ann.link.loss = 1
            bob.player.destroy()  # so that his secret is nobody's
            sim.run(2.5)
            sim.cluster.add("gateway")
            waited = 2.5 + until(sim, lambda: bob.reason)
            assert bob.reason == "the session has ended, and cannot be resumed"
            assert sim.cluster.gateways[0].stats["resumed"] == 0
            if comes_back:
                ann.link.loss = 0
                until(sim, lambda: set(ann.active) == {id})
                assert resumes(sim, ann) and ann.id == id
            else:
                assert 15 <= waited + until(sim, lambda: ledger.logouts == [id], 15) <= 17


def test_while_every_member_is_paused_no_client_moves_and_no_call_is_lost():
    with cluster(gateways=2, latency=0.05) as sim:
        ann = sim.join("ann", WEST)
        for member in sim.cluster.cells + sim.cluster.gateways:
            member.cut(10)
        for number in range(120):
            ann.call(ann.id, "note", number)
            sim.step()
        sim.settle()
        assert ledger.notes == list(range(120)) and sim.stats["resumed"] == 0


def test_a_client_resumes_while_its_seat_goes_from_cell_to_cell_over_bad_links():
    for seed in range(12):
        with cluster(seed, gateways=2) as sim:
            ann = sim.join("ann", WEST)
            sim.cluster.set_links(loss=0.4)
            sim.cluster.gateways[0].kill()
            for step in range(60):
                if sim.cluster.owner_of(ann.id):
                    ann.player.position = CORNERS[step % 4]
                sim.step()
            assert (ann.reason, ledger.logouts, sim.stats["resumed"]) == (None, [], 1), seed


def login_of(name):
    return cellwright.accounts.loginOf(name).method, cellwright.accounts.loginOf(name).claims


def test_a_draining_gateway_sends_its_clients_on_with_all_their_calls_and_their_logins():
    for seed in range(4):
        with cluster(seed, {"max_clients": 2}, gateways=2, latency=0.05, loss=0.05 * seed) as sim:
            ann, bob = sim.join("ann", WEST, token=sim.token("ann")), sim.join("bob", WEST)
            id, login, (old, new) = ann.id, login_of("ann"), sim.cluster.gateways
            old.drain()
            for number in range(30):
                ann.call(id, "note", number)
                sim.step()
            sim.settle()
            assert ledger.notes == list(range(30)) and new.stats["resumed"] == 1
            sim.run(12)
            assert not old.is_running and login_of("ann") == login and ledger.logouts == []
            assert_in_line(sim, ann)
            sim.cluster.add("gateway")
            sim.run(1)
            for name in ("cat", "dan"):  # one on each gateway
                with raises(LoginError, "full"):
                    sim.join(name, scripts=False)
            ann.disconnect()
            until(sim, lambda: cellwright.accounts.loginOf("ann") is None, 2)
            assert bob.reason is None


def test_a_client_with_one_address_resumes_once_its_gateway_has_left():
    with cluster() as sim:
        ann, [old] = sim.join("ann", WEST), sim.cluster.gateways
        new = sim.cluster.add("gateway")
        sim.run(1)
        old.drain()
        until(sim, lambda: not old.is_running, 5)
        assert resumes(sim, ann) and ledger.logouts == []
        new.drain()
        until(sim, lambda: ledger.logouts and not new.is_running, 2)
        assert ann.reason == "the server is shutting down"


def test_what_would_have_dropped_a_client_between_two_gateways_does_so_as_it_resumes():
    with cluster(gateways=1) as sim:
        clients = [sim.join(name, WEST, token=sim.token(name)) for name in ("ann", "bob", "cat")]
        clients += [sim.join(name, WEST) for name in ("dan", "eve")]
        sim.cluster.gateways[0].kill()
        cellwright.accounts.ban("ann", "cheating")
        cellwright.accounts.delete("bob")
        cellwright.accounts.create("dan", "a long secret")
        sim.run(2)
        sim.cluster.add("gateway")
        until(sim, lambda: len(ledger.logouts) == 3)
        sim.run(1)
        assert [each.reason for each in clients] == [
            "this account is banned: cheating", "this account has been deleted", None,
            "this name now has an account, so a guest cannot use it", None]
