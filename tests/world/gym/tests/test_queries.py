import cellwright
from cellwright import trace
from cellwright.testing import raises
from helpers import PLAYER_BOX, awake, give, near, placed, pusher, thing, walker


def test_a_trace_meets_the_level_and_the_entities_in_its_mask():
    with awake():
        hit = trace((0, 1, 5), (100, 1, 5), **PLAYER_BOX)
        near(hit.position, (19.5, 1, 5))
        assert hit.hit and hit.entity is None and hit.normal == (-1, 0, 0)
        assert hit.contents == cellwright.CONTENTS_SOLID and not hit.startSolid and not hit.isSky
        assert trace((0, 1, 0), (0, 99, 0)).isSky
        assert trace((0, 1, 0), (0, 2, 0)).fraction == 1
        assert trace((0, -0.5, 0), (0, 5, 0)).startSolid
        assert not trace((0, 1, 0), (0, 1, -30)).hit
        assert trace((0, 1, 0), (0, 1, -30), mask=cellwright.MASK_PLAYER).hit

        ann, bob = walker(0, 5), walker(5, 5)
        shot = dict(start=ann.position, end=(100, 0.75, 5), mask=cellwright.MASK_SHOT)
        assert trace(**shot).entity is ann
        assert trace(**shot, ignore=ann).entity is bob
        assert trace(ann.position, (100, 0.75, 5)).entity is None
        bob.physics.linked = False
        assert trace(**shot, ignore=ann).entity is None


def test_a_brush_entity_blocks_where_it_is_moved_and_turned_to():
    with awake():
        table = pusher("table")
        assert trace((4, 5, -50), (4, -5, -50)).entity is table
        table.yaw = 1.5708
        assert trace((4, 5, -50), (4, -5, -50)).entity is None
        assert trace((0, 5, -46), (0, -5, -46)).entity is table
        near(table.physics.absMaxs, (1, 0.5, -45))
        table.physics.contents = cellwright.CONTENTS_LAVA
        assert cellwright.pointContents((0, 0.2, -46)) == cellwright.CONTENTS_LAVA
        assert cellwright.pointContents((-25, 1, 0)) == cellwright.CONTENTS_WATER
        assert cellwright.pointContents((0, 1, 0)) == 0


def test_entities_in_a_box_and_the_nearest_player():
    with awake() as sim:
        edge, point = walker(60.4, 80, y=10), sim.spawn("Thing", (59, 10, 80))
        walker(60.6, 80, y=10)
        thing((59, 10, 80), linked=False)
        found = cellwright.entitiesInBox((58, 9, 79), (60, 11, 81))
        assert sorted(e.id for e in found) == sorted([edge.id, point.id, placed("bridge").id])

        assert point.nearestPlayer() is None
        ann, bob = (sim.join(n, (x, 0.75, 80)).player for n, x in (("ann", 0), ("bob", 50)))
        assert point.nearestPlayer() is bob and bob.nearestPlayer() is ann
        assert point.nearestPlayer(where=lambda player: player is not bob) is ann
        assert point.nearestPlayer(10) is None


def test_spaces_have_their_own_levels_gravity_and_bodies():
    with awake() as sim:
        void, copy = cellwright.createSpace(), cellwright.createSpace("levels/gym.map")
        assert [cellwright.gravity(space) for space in (void, copy)] == [0, 25]
        ann = walker(0, 0, y=5, space=void, wishVelocity=(2, 0, 0))
        sim.run(1)
        near(ann.position, (2, 5, 0), 0.05)
        assert not trace((0, 9, 0), (0, -9, 0), ignore=ann).hit
        ann.physics.stop()
        ann.teleport(copy, (0, 5, 0))
        sim.run(1)
        near(ann.position, (0, 0.75, 0))
        assert trace((0, 9, 0), (0, -9, 0), mask=cellwright.MASK_SHOT).entity is None
        cellwright.setGravity(copy, -2)
        sim.run(1)
        near(ann.position, (0, 1.75, 0))
        cellwright.destroySpace(copy)
        sim.step()
        assert ann.isDestroyed


def test_bad_values_are_named_and_change_nothing():
    with awake():
        box = thing((0, 0, 0))
        for kind, text, values in [
            (ValueError, "'box' or 'brush', not 'bbox'", dict(solid="bbox")),
            (TypeError, "moveType must be", dict(moveType=3)),
            (ValueError, "no brush model 99", dict(brushModel=99)),
            (cellwright.RangeError, "mins", dict(mins=(0, float("nan"), 0))),
            (TypeError, "owner must be an entity", dict(owner=4)),
            (ValueError, "clipMask must be from 0", dict(clipMask=-1)),
            (AttributeError, "onGround", dict(onGround=True)),
        ]:
            with raises(kind, text):
                give(box, **values)
        assert (box.physics.solid, box.physics.moveType) == ("none", "noclip")
        with raises(RuntimeError, "moveTo needs moveType 'push'"):
            box.physics.moveTo((1, 1, 1), 1)
        with raises(ValueError, "mins must not be above maxs"):
            trace((0, 0, 0), (1, 1, 1), mins=(1, 0, 0))
        view = box.physics
        box.destroy()
        with raises(cellwright.DestroyedError, "destroyed"):
            view.solid
