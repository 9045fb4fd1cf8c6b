import cellwright
from helpers import PLAYER_BOX, awake, near, thing, touched, walker


def test_noclip_passes_none_stays_and_fly_slides():
    with awake() as sim:
        ghost, post, bird = (
            thing((15, 2, 4), (10, 0, 1), moveType=name) for name in ("noclip", "none", "fly")
        )
        sim.run(1)
        near(ghost.position, (25, 2, 5))
        assert post.position == (15, 2, 4) and post.velocity == (0, 0, 0)
        near(bird.position, (20, 2, 5))
        near(bird.velocity, (0, 0, 1))


def test_a_missile_stops_at_a_thin_wall_and_knows_the_sky():
    with awake() as sim:
        world = thing((0, 0, 0))
        cellwright.setWorldEntity(world.spaceID, world)
        rocket = thing((0, 2, 5), (9000, 0, 0), moveType="missile")
        rocket.on["touch"] = lambda *_: speeds.append(rocket.velocity.x)
        flare = thing((0, 2, 5), (0, 100, 0), moveType="missile")
        speeds = []
        sim.run(1)
        ((other, contact),) = rocket.told("touch")
        near(contact.point, (20, 2, 5))
        assert other is world and contact.normal == (-1, 0, 0) and not contact.isSky
        assert speeds == [9000] and rocket.velocity == (0, 0, 0)
        assert flare.told("touch")[0][1].isSky


def test_a_missile_passes_its_owner_and_both_parties_hear_of_its_hit():
    with awake() as sim:
        ann, bob = walker(0, 5), walker(8, 5)
        rocket = thing(ann.position, (28, 0, 0), solid="box", moveType="missile", owner=ann)
        rocket.on["touch"] = lambda *_: rocket.destroy()
        sim.run(1)
        assert touched(rocket) == [bob] and touched(bob) == [rocket] and not touched(ann)
        assert bob.told("touch")[0][1].normal == (1, 0, 0)


def test_a_missile_flies_on_if_another_has_just_destroyed_its_target():
    with awake() as sim:
        bob = walker(8, 5)
        first, second = (thing((0, 1, 5), (28, 0, 0), moveType="missile") for _ in range(2))
        first.on["touch"] = lambda *_: bob.destroy()
        sim.run(1)
        assert touched(first) == [bob]
        near(second.position, (20, 1, 5))


def test_a_fast_missile_hits_a_fast_target_only_if_they_are_there_together():
    for move_type in ("noclip", "fly"):
        with awake() as sim:
            target = thing((0, 50, -10), (0, 0, 200), solid="box", moveType=move_type, **PLAYER_BOX)
            on_time = thing((-10, 50, 0), (200, 0, 0), moveType="missile")
            early = thing((-2, 50, 10), (200, 0, 0), moveType="missile")
            sim.step()
            assert touched(on_time) == [target] and not touched(early)


def test_toss_follows_the_parabola_rests_and_falls_when_its_ground_goes():
    with awake() as sim:
        shelf = thing((5, 3, 60), solid="brush", mins=(-3, -1, -3), maxs=(3, 0, 3))
        item = thing((0, 3.5, 60), (5, 10, 0), moveType="toss")
        feather = thing((0, 50, 60), moveType="toss", gravity=0.1)
        sim.run(0.4)
        near(item.position, (2, 5.5, 60), 1e-6)
        near(feather.position, (0, 49.8, 60), 1e-6)
        sim.run(1)
        assert item.physics.groundEntity is shelf and item.velocity == (0, 0, 0)
        shelf.destroy()
        sim.run(1)
        assert item.physics.onGround and item.physics.groundEntity is None
        assert item.position.y < 0.01
        assert touched(item) == [shelf, None]


def test_an_item_that_is_placed_in_the_floor_ends_on_it():
    with awake() as sim:
        item = thing((0, 0.2, 60), solid="trigger", moveType="toss", **PLAYER_BOX)
        sim.run(1)
        near(item.position, (0, 0.75, 60))


def test_a_bounce_gives_back_half_the_speed_until_it_rests():
    with awake() as sim:
        grenade = thing((0, 8, 60), (1, 0, 0), moveType="bounce")
        sim.run(1.2)
        near(grenade.position, (1.2, 2, 60), 0.02)
        sim.run(2)
        assert grenade.physics.onGround and grenade.velocity == (0, 0, 0)


def test_a_walker_steps_up_jumps_is_knocked_back_and_wades():
    with awake() as sim:
        ann = walker(0, 25, wishVelocity=(5, 0, 0))
        sim.run(1.5)
        near(ann.position, (7.29, 1.25, 25))
        ann.physics.wishVelocity = (0, 0, 0)
        sim.run(0.5)
        ann.physics.jump(10)
        sim.run(0.4)
        assert abs(ann.position.y - 3.25) < 0.01 and not ann.physics.onGround
        sim.run(1)
        ann.velocity = (0, 0, 8)
        sim.run(1)
        assert abs(ann.position.z - 25.8) < 0.01 and ann.velocity == (0, 0, 0)

        assert ann.physics.waterLevel == 0
        ann.position = (-25, 0.75, 0)
        assert (ann.physics.waterLevel, ann.physics.waterContents) == (3, cellwright.CONTENTS_WATER)


def test_walkers_block_each_other_but_can_part_when_they_overlap():
    with awake() as sim:
        ann, bob = walker(0, 60, wishVelocity=(5, 0, 0)), walker(3, 60)
        cat, _ = walker(0, 70, wishVelocity=(-5, 0, 0)), walker(0.1, 70)
        sim.run(1)
        near(ann.position, (2, 0.75, 60))
        assert bob in touched(ann) and ann in touched(bob) and cat.position.x < -4


def test_move_to_point_steers_walkers_and_fliers():
    for speed in (0.5, 4, 10, 25):
        with awake() as sim:
            ann, bird = walker(0, 25), thing((0, 9, 25), moveType="fly")
            ann.moveToPoint((8, 0, 25), speed)
            bird.moveToPoint((8, 3, 25), speed)
            sim.run(10 / speed + 1)
            near(ann.position, (8, 1.25, 25), 0.06)
            near(bird.position, (8, 3, 25))
            assert len(ann.told("move")) == len(bird.told("move")) == 1
            assert ann.velocity == bird.velocity == (0, 0, 0) and abs(ann.yaw - 1.571) < 0.01
