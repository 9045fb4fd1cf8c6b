"""What the server keeps of a client and an entity while neither owes the other anything."""

import random

from cellwright import Vector3
from cellwright.testing import Sim
from helpers import FAR, THRIFTY, error, presence


def chatter(sim, probe, ticks):
    """Keeps packets flowing, which shows the server that the link is clean, or what it lost."""
    for _ in range(ticks):
        probe.hp += 1
        sim.step()


def test_a_busy_server_repairs_a_lost_turn():
    with Sim(settings=THRIFTY) as sim:
        rock = sim.spawn("Rock", (10, 0, 0), velocity=(1, 0, 0))
        probe = sim.spawn("Probe", (5, 0, 0))
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        chatter(sim, probe, 40)
        rock.velocity, ann.link.loss = (0, 0, 4), 1
        sim.step()
        ann.link.loss = 0
        chatter(sim, probe, 1)
        assert error(ann, [rock]) > 0.5
        chatter(sim, probe, 4)
        assert error(ann, [rock]) < 0.11


def test_settling_waits_for_a_turn_that_was_lost():
    with Sim(settings=THRIFTY) as sim:
        rock = sim.spawn("Rock", (10, 0, 0), velocity=(1, 0, 0))
        probe = sim.spawn("Probe", (5, 0, 0))
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        chatter(sim, probe, 40)
        sim.settle()
        rock.velocity, ann.link.loss = (0, 0, 4), 1
        sim.step()
        ann.link.loss = 0
        sim.settle()
        assert error(ann, [rock]) < 0.11


def test_turns_reach_a_client_through_rare_losses_while_aliases_change_hands():
    for seed in range(6):
        dice = random.Random(seed)
        with Sim(seed=seed, settings=THRIFTY | {"interest.radius": 30}, latency=0.08) as sim:
            probe = sim.spawn("Probe", (5, 0, 0))
            rocks = [sim.spawn("Rock", (dice.uniform(-40, 40), 0, 0)) for _ in range(60)]
            ann = sim.join("ann", (0, 0, 0), scripts=False)
            for _ in range(8):
                for tick in range(40):
                    for rock in dice.sample(rocks, 4):
                        goal = Vector3(dice.uniform(-45, 45), 0, dice.uniform(-45, 45))
                        way = goal - rock.position
                        rock.velocity = way * (4 / way.length)
                    ann.link.loss = int(tick == 38)
                    chatter(sim, probe, 1)
                chatter(sim, probe, 10)
                ann.link.latency = 0
                chatter(sim, probe, 3)
                assert error(ann, [rock for rock in rocks if rock.id in ann.active]) < 0.11
                ann.link.latency = 0.08
            assert sim.stats["leaves"] > 10


def test_a_change_that_others_do_not_see_costs_a_return_nothing():
    with Sim() as sim:
        ann, bob = (sim.join(name, (0, 0, 0), scripts=False) for name in ("ann", "bob"))
        bob.player.tiles = list(range(200))
        sim.settle()
        bob.player.secret = "for bob alone"
        sim.settle()
        bob.player.tiles.append(7)
        bob.player.position = FAR
        sim.settle()
        before = ann.bytes_received
        bob.player.position = (0, 0, 0)
        sim.settle()
        assert ann.active[bob.player.id]["tiles"] == [*range(200), 7]
        assert ann.bytes_received - before < 150 and sim.stats["repairs"] == 0


def test_an_entity_that_many_clients_see_or_have_cached_reaches_each_of_them():
    with Sim(settings={"max_clients": 120, "interest.radius": 20}) as sim:
        probe = sim.spawn("Probe", (0, 0, 0))
        probe.appealRadius = 9000
        clients = [sim.join(f"c{i}", (60 * i, 0, 0), scripts=False) for i in range(120)]
        sim.settle()
        for leaver in clients[5:100:9]:
            clients.remove(leaver)
            leaver.disconnect()
        probe.appealRadius = 3030
        sim.settle()
        probe.hp = 5
        sim.settle()
        near = [client for client in clients if client.player.position.x < 3030]
        far = [client for client in clients if client not in near]
        assert all(client.active[probe.id]["hp"] == 5 for client in near)
        assert far and all(client.cached[probe.id]["hp"] != 5 for client in far)
        probe.destroy()
        sim.settle()
        for client in clients:
            assert presence(client, probe) == ["enter", "leave"] and probe.id not in client.cached


def test_a_player_restored_from_a_checkpoint_is_not_told_again_of_what_it_saw():
    with Sim(cells=4) as sim:
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        sim.spawn("Rock", (10, 0, 0))
        sim.run(3)
        assert len(ann.player.logged("onEnteredAoI")) == 1
        sim.cluster.owner_of(ann.id).kill()
        sim.run(6)
        assert len(ann.player.logged("onEnteredAoI")) == 1
