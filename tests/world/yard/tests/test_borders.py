"""The stock classes, with a border between the two who deal with each other."""

import cellwright
from cellwright.testing import Sim
from yard import calls, join, logged, near, placed, seconds_until

# An entity stays with its cell for a margin beyond the border, so these are always on two.
WEST, EAST = (-0.3, 0, 20), (0.3, 0, 20)


def cluster(x=0, z=0, **settings):
    borders = {"cluster.first_border_x": x, "cluster.first_border_z": z, "cluster.margin": 2}
    return Sim(cells=4, settings={**borders, **settings})


def level(x, z):
    return cluster(x, z, level="levels/yard.map", game="quake")


def are_apart(sim, *entities):
    return len({sim.cluster.owner_of(each) for each in entities}) == len(entities)


def player_at(sim, start, end=None, name="ann"):
    client = join(sim, start, name)
    sim.settle()
    if end:
        client.player.position = end
    return client


def test_an_item_goes_to_only_one_of_two_players_on_other_cells():
    for latency in (0, 0.15):
        with cluster() as sim:
            box = sim.spawn("item_shells", (0.2, 0, 0.2), wait=-1)
            players = [player_at(sim, (-20, 0, 20)).player,
                       player_at(sim, (20, 0, -20), name="bob").player]
            sim.cluster.set_links(latency=latency)
            players[0].position, players[1].position = (-0.4, 0, 0.7), (0.7, 0, -0.4)
            sim.run(2)
            assert are_apart(sim, box, *players) and not box.physics.linked
            assert sorted(each.inventory.get("shells", 0) for each in players) == [0, 20]


def test_health_that_a_ghost_does_not_need_is_left_lying():
    with cluster() as sim:
        health = sim.spawn("item_health", EAST)
        player = player_at(sim, (-20, 0, 20), WEST).player
        sim.run(1)
        assert are_apart(sim, health, player) and health.physics.linked
        player.health = 50
        sim.run(0.5)
        assert player.health == 75 and not health.physics.linked


def test_a_rocket_and_its_blast_cross_a_corner_and_score():
    with cluster() as sim:
        ann = player_at(sim, (-30, 0, 1)).player
        bob = player_at(sim, (1, 0, 1), name="bob").player
        cyd = player_at(sim, (20, 0, -20), (1, 0, -1), name="cyd").player
        assert are_apart(sim, ann, bob, cyd)
        sim.spawn("Rocket", (-28, 0, 1), (0, 0, 1.5708), owner=ann)
        seconds_until(sim, lambda: bob.health < 100, 3)
        sim.step(2)
        assert bob.health == 0 and 0 < cyd.health < 100 and ann.frags == 1
        assert cyd.position.z < -1.1


def test_a_monster_hunts_and_strikes_across_a_border():
    with cluster() as sim:
        player = player_at(sim, (-20, 0, 20)).player
        knight = sim.spawn("Knight", (6, 0, 20))
        first = sim.cluster.owner_of(knight)
        seconds_until(sim, lambda: player.health < 100, 20)
        assert knight.enemy is player and sim.cluster.owner_of(knight) != first
        player.position = (900, 0, 900)
        knight.alwaysActive = True
        sim.run(1)
        assert knight.enemy is None and knight.activity == "stand"


def test_a_key_opens_a_door_on_another_cell_and_is_taken_once():
    with cluster() as sim:
        door = sim.spawn("func_door", (1, 0, 20), key="gold key")
        ann = player_at(sim, (-20, 0, 20), (-0.5, 0, 20))
        sim.run(0.5)
        assert door.phase == "closed" and calls(ann, "onMessage") == [["You need the gold key"]]
        ann.player.giveItem("gold key", 2)
        for x in (-0.7, -0.5, -0.7, -0.5):
            ann.player.position = (x, 0, 20)
            sim.step()
        assert are_apart(sim, door, ann.player)
        assert door.phase != "closed" and ann.player.inventory["gold key"] == 1


def test_a_teleporter_sends_a_ghost_once_and_kills_on_a_third_cell():
    with cluster() as sim:
        sim.spawn("trigger_teleport", EAST, target="exit")
        sim.spawn("info_teleport_destination", (900, 0, -900), targetname="exit")
        victim = player_at(sim, (900, 0.8, -900), name="bob").player
        ann = player_at(sim, (-20, 0, 20))
        sim.cluster.set_links(latency=0.15)
        ann.player.position = WEST
        seconds_until(sim, lambda: victim.health <= 0, 3)
        sim.run(1)
        assert ann.player.position.distTo((900, 0, -900)) < 30 and ann.player.frags == 1


def test_a_pad_throws_a_ghost():
    with cluster() as sim:
        sim.spawn("trigger_push", EAST, (0, 0, 0), speed=64)
        player = player_at(sim, (-20, 0, 20), WEST).player
        sim.step(2)
        assert player.velocity.z > 10


def test_targets_reach_across_the_world_and_a_loop_through_two_cells_is_stopped():
    with logged() as lines, cluster() as sim:
        first = sim.spawn("trigger_relay", (-900, 0, 0), targetname="a", target="b")
        sim.spawn("trigger_relay", (900, 0, 0), targetname="b", target="a")
        bell = sim.spawn("Bell", (900, 0, -900), targetname="b")
        sim.settle()
        first.later(0, first.use)
        sim.run(2)
        rung = len(bell.uses)
        sim.run(2)
        assert 0 < rung == len(bell.uses) <= 33
    assert any("a loop of targets was stopped" in line for line in lines)


def test_doors_of_one_team_on_two_cells_come_together_and_move_as_one():
    with cluster() as sim:
        doors = [sim.spawn("func_door", (x, 0, 20), team="pair", wait=-1) for x in (-9, 9)]
        sim.run(1)
        assert not are_apart(sim, *doors)
        doors[1].use()
        sim.run(2)
        assert [each.phase for each in doors] == ["open", "open"]


def test_a_door_of_a_level_opens_for_a_ghost():
    with level(7, -100) as sim:
        door = placed("auto")
        player = player_at(sim, (0, 0, -20), (8.5, 0, -1.5)).player
        seconds_until(sim, lambda: door.phase == "open", 3)
        assert are_apart(sim, door, player)


def test_a_lift_carries_a_player_who_steps_on_from_another_cell():
    with level(0, 0) as sim:
        place = placed("lift").physics.absMins.x
    with level(place + 0.9, -100) as sim:
        lift = placed("lift")
        low, high = lift.physics.absMins, lift.physics.absMaxs
        start = (low.x + 0.8, high.y + 0.8, (low.z + high.z) / 2)
        player = player_at(sim, (low.x - 20, 0, -20), start).player
        seconds_until(sim, lambda: lift.phase == "open", 5)
        assert near(player.position.y, lift.physics.absMaxs.y + 0.75) and player.health == 100


def test_a_draining_cell_waits_for_a_delayed_target():
    for is_instance in (False, True):
        with cluster() as sim:
            space = cellwright.createSpace() if is_instance else 1
            bell = sim.spawn("Bell", (900, 0, 900), space=space, targetname="bell")
            sender = sim.spawn("Bell", (-900, 0, 0), space=space, target="bell", delay=8)
            sim.settle()
            cell = sim.cluster.owner_of(sender)
            sender.later(0, sender.useTargets, sender)
            sim.step(2)
            cell.drain()
            assert 7.5 < seconds_until(sim, lambda: bell.uses) < 8.5
            seconds_until(sim, lambda: not cell.is_running, most=2)
            assert len(bell.uses) == 1
