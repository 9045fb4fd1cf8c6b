import math

import cellwright
from cellwright.testing import Sim, raises
from course import BAD_LINK, STANDING, driver, mover


def shoot_at_crossing_target(sim, client):
    """Fires at where the client draws a target 0.4 m wide, which crosses at 4 m/s."""
    target = sim.spawn("Target", (-16, STANDING, -6))
    target.velocity = (4, 0, 0)
    sim.run(3)
    for _ in range(20):
        client.call(client.player.id, "shoot", client.shown_position(target.id))
        sim.step()
    sim.settle()
    assert len(client.player.shots) == 20
    return target, client.player.shots


def test_a_shot_at_what_the_client_shows_hits_only_when_rewound():
    with Sim(near_wrap=True, settings={"movement.rewind_seconds": 2}, **BAD_LINK) as sim:
        target, shots = shoot_at_crossing_target(sim, driver(sim, (0, 1, 3)))
        assert all(shot["rewound"] is target and shot["plain"] is None for shot in shots)
        assert all(shot["seconds"] > 0.5 for shot in shots)


def test_a_client_that_sends_positions_is_rewound_too():
    with Sim(latency=0.1) as sim:
        target, shots = shoot_at_crossing_target(sim, sim.join("ann", position=(0, 1, 3)))
        assert all(shot["rewound"] is target and shot["plain"] is None for shot in shots)


def test_nothing_is_rewound_beyond_the_window():
    for window in 0, 0.25:
        with Sim(settings={"movement.rewind_seconds": window}, **BAD_LINK) as sim:
            _, shots = shoot_at_crossing_target(sim, driver(sim, (0, 1, 3)))
            assert all(shot["rewound"] is None and shot["seconds"] == window for shot in shots)


def test_a_call_runs_just_after_the_input_that_came_before_it():
    with Sim(latency=0.2, jitter=0.05) as sim:
        ann = driver(sim, (-15, 1, -5))
        expected = []
        for turn in range(20):
            ann.drive((8, 0, 0), yaw=turn / 10)
            ann.call(ann.player.id, "shoot", (0, 9, 0))
            expected.append((turn / 10, ann.active[ann.player.id]["position"]))
            sim.step()
        sim.settle()
        for shot, (yaw, position) in zip(ann.player.shots, expected, strict=True):
            assert abs(shot["yaw"] - yaw) < 1e-3
            assert math.dist(shot["start"], position) < 1e-3


def hit(start, end):
    return cellwright.trace(start, end, mask=cellwright.MASK_SHOT).entity


def test_outside_a_call_the_latest_input_gives_the_moment_and_nothing_moves():
    with Sim(latency=0.1) as sim:
        ann, bob = driver(sim, (0, 1, 3)), sim.join("bob", position=(5, 1, 0))
        door = mover("door")
        door.physics.moveTo(door.position + (0, 5, 0), 10)
        sim.step(4)
        position, doorway = tuple(door.position), ((0, 2, 10), (0, 2, 14))
        with cellwright.rewound(ann.player) as seconds:
            assert 0.3 < seconds < 0.5 and hit(*doorway) is door and door.position == position
            with cellwright.rewound(bob.player) as seconds:
                assert seconds == 0 and hit(*doorway) is None
            assert hit(*doorway) is door
        assert hit(*doorway) is None
        with raises(KeyError), cellwright.rewound(ann.player):
            raise KeyError
        assert hit(*doorway) is None
        with raises(TypeError):
            cellwright.rewound(7)


def test_the_shooter_and_what_has_teleported_stay_where_they_are():
    with Sim(latency=0.2) as sim:
        ann = driver(sim, (-15, 1, -5))
        target = sim.spawn("Target", (0, STANDING, 0))
        ann.drive((9, 0, 0))
        sim.run(2)
        target.teleport(None, (0, STANDING, 9))
        sim.step()
        x, _, z = ann.player.position
        with cellwright.rewound(ann.player):
            assert hit((x, 5, z), (x, 1, z)) is ann.player
            assert hit((0, 5, 0), (0, 1, 0)) is None and hit((0, 5, 9), (0, 1, 9)) is target
