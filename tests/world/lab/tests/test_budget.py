"""What a client is sent when there is more to say than its link can carry."""

import math
import random

from cellwright.testing import Sim

ORIGIN = (0, 0, 0)


def crowd_of(sim, count, type="Probe", **properties):
    places = ((random.uniform(-70, 70), 0, random.uniform(-70, 70)) for _ in range(count))
    return [sim.spawn(type, place, **properties) for place in places]


def churn(sim, entities, seconds):
    for _ in range(round(seconds * 10)):
        for entity in entities:
            entity.blob = random.randbytes(60)
        sim.step()


def test_a_crowd_of_2000_streams_in_nearest_first_within_the_budget():
    with Sim(settings={"net.bytes_per_second": 20000}, latency=0.05) as sim:
        crowd = {entity.id: entity for entity in crowd_of(sim, 2000)}
        ann = sim.join("ann", scripts=False)
        sim.run(2)
        assert 500 < len(ann.active) < 1500 and ann.bytes_received < 2.2 * 20000
        sim.settle()
        order = [crowd[e["id"]].position.length for e in ann.events if e["id"] in crowd]
        assert len(order) == 2000
        assert all(later > earlier - 0.01 for earlier, later in zip(order, order[1:]))


def test_the_near_are_updated_more_often_and_the_far_never_starve():
    with Sim(settings={"net.bytes_per_second": 8000}) as sim:
        probes = [sim.spawn("Probe", (distance, 0, 0)) for distance in range(1, 100)]
        ann = sim.join("ann", scripts=False)
        sim.settle()
        ann.events.clear()
        before = ann.bytes_received
        churn(sim, probes, 30)
        assert 0.95 < (ann.bytes_received - before) / (30 * 8000) < 1.02
        counts = [sum(event["id"] == probe.id for event in ann.events) for probe in probes]
        assert counts[0] > 5 * counts[-1] and min(counts) >= 3


def test_neither_the_player_nor_a_neighbour_that_never_rests_starves_the_far():
    for is_player in (True, False):
        with Sim(settings={"net.bytes_per_second": 2000, "interest.radius": 500}) as sim:
            neighbour, far = sim.spawn("Probe", (1, 0, 0)), sim.spawn("Probe", (450, 0, 0))
            ann = sim.join("ann", scripts=False)
            sim.settle()
            for step in range(300):
                (ann.player if is_player else neighbour).blob = random.randbytes(300)
                far.hp = 1 if step > 20 else 100
                sim.step()
            assert ann.active[far.id]["hp"] == 1


def test_large_values_and_changing_entities_share_a_small_budget():
    for size in (20, 200, 900):
        with Sim(settings={"net.bytes_per_second": 2000}, latency=0.05) as sim:
            large, probes = sim.spawn("Probe", ORIGIN), crowd_of(sim, 10)
            ann = sim.join("ann", scripts=False)
            sim.settle()
            large.blob = bytes(20000)
            for _ in range(400):
                for probe in probes:
                    probe.blob = random.randbytes(size)
                sim.step()
            assert ann.active[large.id]["blob"] == large.blob
            assert all(ann.active[probe.id]["blob"] for probe in probes)


def test_a_huge_value_does_not_hold_up_a_large_one_under_a_small_budget():
    with Sim(settings={"net.bytes_per_second": 1000}) as sim:
        huge, large = crowd_of(sim, 2)
        ann = sim.join("ann", scripts=False)
        sim.settle()
        huge.blob = bytes(100_000)
        sim.run(1)
        large.blob = bytes(2000)
        sim.run(15)
        assert ann.active[large.id]["blob"] == large.blob


def test_the_budget_holds_over_short_and_long_windows():
    for rate, size in ((1000, 10), (1000, 900), (2000, 5000), (5000, 900)):
        with Sim(settings={"net.bytes_per_second": rate}, latency=0.05) as sim:
            probes = crowd_of(sim, 30)
            ann = sim.join("ann", scripts=False)
            totals = []
            for _ in range(150):
                for probe in probes:
                    probe.blob = random.randbytes(size)
                sim.step()
                totals.append(ann.bytes_received)
            for ticks in (1, 10, 100):
                most = max(after - before for before, after in zip(totals, totals[ticks:]))
                assert most <= rate * ticks / 10 + 1280


def test_ranking_costs_little_while_a_long_backlog_waits():
    for size in (10, 3000):
        with Sim(settings={"net.bytes_per_second": 2000}) as sim:
            crowd_of(sim, 2000, blob=bytes(size))
            sim.join("ann", scripts=False)
            before = sim.stats["ranked"]
            sim.step(50)
            assert 2000 < sim.stats["ranked"] - before < 7 * 2000


def test_what_comes_and_goes_unsent_does_not_pile_up_for_a_slow_or_silent_client():
    for loss in (0, 1):
        with Sim(settings={"net.bytes_per_second": 1000}) as sim:
            ann = sim.join("ann", scripts=False)
            ann.link.loss = loss
            for _ in range(200):
                ann.player.blob = random.randbytes(300)
                doors = crowd_of(sim, 10, "Door")
                before = sim.stats["deferred"]
                sim.step()
                assert sim.stats["deferred"] - before < 300
                for door in doors:
                    door.destroy()


def sent_per_second(sim, entities, seconds):
    before = sim.stats["bytes_sent"]
    churn(sim, entities, seconds)
    return (sim.stats["bytes_sent"] - before) / seconds


def test_the_budget_backs_off_on_a_congested_link_and_recovers():
    with Sim(latency=0.04) as sim:
        probes = crowd_of(sim, 150)
        ann = sim.join("ann", scripts=False)
        assert sent_per_second(sim, probes, 5) > 60000
        ann.link.bandwidth = 10000
        churn(sim, probes, 10)
        assert 7000 < sent_per_second(sim, probes, 30) < 11000
        assert sim.stats["backoffs"] > 0
        ann.link.bandwidth = 0
        churn(sim, probes, 8)
        assert sent_per_second(sim, probes, 5) > 60000


def test_random_loss_and_jitter_are_not_taken_for_congestion():
    with Sim(latency=0.08, jitter=0.1, loss=0.3, reorder=0.2) as sim:
        probes = crowd_of(sim, 150)
        sim.join("ann", scripts=False)
        churn(sim, probes, 10)
        assert sent_per_second(sim, probes, 30) > 40000


def test_a_still_world_costs_almost_nothing():
    with Sim() as sim:
        crowd_of(sim, 100)
        ann = sim.join("ann", scripts=False)
        sim.settle()
        before = ann.bytes_received
        sim.run(10)
        assert ann.bytes_received - before < 10 * 100


def test_a_silent_client_is_only_probed_and_others_are_unaffected():
    with Sim() as sim:
        probes = crowd_of(sim, 50)
        ann, bob = sim.join("ann", scripts=False), sim.join("bob", scripts=False)
        sim.settle()
        ann.link.loss = 1
        churn(sim, probes, 4)
        ann.link.tap()
        churn(sim, probes, 10)
        assert len(ann.link.tapped) < 10 * 1000
        assert all(bob.active[probe.id]["blob"] == probe.blob for probe in probes)


def test_a_client_that_falls_too_far_behind_on_calls_is_dropped_and_told_why():
    with Sim(settings={"net.bytes_per_second": 5000}) as sim:
        ann = sim.join("ann", scripts=False)
        for _ in range(math.ceil(3 * 2**20 / 100_000)):
            ann.player.client.download(bytes(100_000))
        sim.settle()
        assert "3 MiB of calls" in ann.reason and ann.player.logged("onLogout")
