import math

import cellwright
from cellwright.testing import Sim, raises
from marches import EAST, FAR_EAST, WEST, cluster, logged, on_cell_of, scouts

CORNER = [(x, 0, z) for x in (-6, 6) for z in (-6, 6)]


def solid(entity, kind="box"):
    physics = entity.physics
    physics.mins, physics.maxs, physics.solid = (-1, -1, -1), (1, 1, 1), kind


def test_each_cell_starts_and_the_world_starts_once():
    for cells in (1, 4):
        with Sim(cells=cells) as sim:
            import main

            sim.cells > 1 and sim.cluster.add()
            sim.run(2)
            assert main.starts[:2] == ["cell", "world"]
            assert sorted(main.starts) == ["cell"] * (cells + (cells > 1)) + ["world"]


def test_a_neighbour_is_a_ghost_and_one_far_off_is_out_of_reach():
    with cluster() as sim:
        west, east, far = everyone = scouts(sim, WEST, EAST, FAR_EAST)

        def look():
            return [(each.isReal(), each.isGhost, each.isInReach) for each in everyone]

        assert look() == [(True, False, True)] * 3
        assert on_cell_of(sim, west, look) == [
            (True, False, True), (False, True, True), (False, True, False)
        ]
        assert on_cell_of(sim, west, lambda: cellwright.entities.values()) == [west, east]
        assert set(cellwright.entities.values()) == set(cellwright.find()) == set(everyone)
        assert len(cellwright.entities) == 3
        assert not on_cell_of(sim, west, lambda: far.isDestroyed)
        with raises(cellwright.GhostError):
            on_cell_of(sim, west, lambda: far.position)
        far.destroy()
        assert on_cell_of(sim, west, lambda: far.isDestroyed)


def test_a_ghost_can_be_read_but_not_changed():
    with cluster() as sim:
        west, east = scouts(sim, WEST, EAST)
        east.hp, east.bag, east.plan = 7, [1, 2], "wait"
        sim.step()
        assert on_cell_of(sim, west, lambda: (east.hp, east.bag, east.plan)) == (7, [1, 2], "wait")
        for change in (
            "e.hp = 1", "e.bag.append(3)", "e.plan = 'go'", "del e.plan", "e.position = (0, 0, 0)",
            "e.position.x = 3", "e.velocity = (1, 0, 0)", "e.physics.solid = 'box'",
            "e.addTimer(1)", "e.addProximity(1)", "e.moveToPoint((0, 0, 0), 1)", "e.layers = 2",
            "e.setThink(e.beat)", "e.targetname = 'x'",
        ):
            with raises(cellwright.GhostError):
                on_cell_of(sim, west, lambda: exec(change, {"e": east}))
        east.bag.append(4)
        sim.step()
        assert on_cell_of(sim, west, lambda: (east.hp, east.bag)) == (7, [1, 2, 4])
        assert east.plan == "wait" and east.position == EAST


def test_a_ghost_whose_attributes_do_not_change_costs_no_bytes():
    with cluster() as sim:
        (east,) = scouts(sim, EAST)
        east.story = ["a long story"] * 100
        east.setThink(east.beat)
        sim.run(1)

        def bytes_of(change):
            before = sim.cluster.owner_of(east).stats["ghost_bytes"]
            change()
            sim.run(1)
            return sim.cluster.owner_of(east).stats["ghost_bytes"] - before

        assert bytes_of(lambda: None) == 0 and len(logged(east, "beat")) > 3
        assert bytes_of(lambda: setattr(east, "page", 1)) > 1000
        assert 0 < bytes_of(lambda: setattr(east, "page", 2)) < 100
        assert bytes_of(lambda: east.story.append("the end")) > 1000


def test_queries_and_traces_work_across_a_corner():
    with cluster() as sim:
        four = scouts(sim, *CORNER)
        assert len({sim.cluster.owner_of(each) for each in four}) == 4
        for each in four:
            solid(each)
        ann = sim.join("ann", (30, 0, 30)).player
        for one in four:
            others = set(four) - {one}
            assert set(on_cell_of(sim, one, lambda: one.entitiesInRange(18))) == others
            box = on_cell_of(sim, one, lambda: cellwright.entitiesInBox((-9, -9, -9), (9, 9, 9)))
            assert set(box) == set(four)
            assert on_cell_of(sim, one, lambda: (one.nearestPlayer(60), ann.loginName)) == (
                ann, "ann"
            )
            for other in others:
                hit = on_cell_of(sim, one, lambda: cellwright.trace(
                    one.position, other.position, ignore=one, mask=cellwright.MASK_SHOT
                ))
                assert hit.entity is other


def test_the_test_sees_at_once_what_it_spawns_on_any_cell():
    with cluster() as sim:
        four = [sim.spawn("Scout", place) for place in CORNER]
        solid(four[3])
        assert set(four[0].entitiesInRange(18)) == set(four[1:])
        assert cellwright.trace(CORNER[0], CORNER[3], mask=cellwright.MASK_SHOT).entity is four[3]
        four[0].boardVehicle(four[3])
        sim.settle()
        assert four[0].vehicle is four[3]


def test_a_trap_hears_once_of_one_who_walks_round_the_corner():
    with cluster() as sim:
        trap, walker = scouts(sim, (-4, 0, -4), (60, 0, 1))
        trap.addProximity(20)
        owners = set()
        for step in range(32):
            walker.position = (10 * math.cos(step / 5), 0, 10 * math.sin(step / 5))
            sim.step(2)
            owners.add(sim.cluster.owner_of(walker))
        walker.position = FAR_EAST
        sim.step(2)
        assert len(owners) == 4
        assert [entry for entry in trap.log] == [("enter", walker), ("leave", walker)]


def test_a_touch_across_a_border_reaches_both():
    with cluster() as sim:
        shot, target = scouts(sim, (-9, 0, 20), (1, 0, 20))
        solid(target)
        sim.step()
        shot.physics.clipMask, shot.physics.moveType = cellwright.MASK_SHOT, "missile"
        shot.velocity = (20, 0, 0)
        sim.run(1)
        assert sim.cluster.owner_of(shot) != sim.cluster.owner_of(target)
        assert logged(shot, "touch") == [(target,)] and logged(target, "touch") == [(shot,)]


def test_a_name_is_known_on_every_cell_wherever_its_entity_goes():
    with cluster() as sim:
        west, first, second = scouts(sim, WEST, FAR_EAST, (-900, 0, -900))
        first.targetname = second.targetname = "Gate"
        assert cellwright.named("gate") == [first, second]
        first.position = (900, 0, -900)
        sim.settle()
        assert on_cell_of(sim, west, lambda: cellwright.named("gate")) == [first, second]
        first.targetname = "wall"
        sim.step()
        assert on_cell_of(sim, west, lambda: cellwright.named("gate")) == [second]
        assert on_cell_of(sim, west, lambda: cellwright.named("wall")) == [first]


def test_the_world_entity_is_known_on_every_cell():
    with cluster() as sim:
        west, world = scouts(sim, WEST, FAR_EAST)
        cellwright.setWorldEntity(1, world)
        sim.step()
        assert on_cell_of(sim, west, lambda: west.physics.world) is world
        cellwright.setWorldEntity(1, None)
        sim.step()
        assert on_cell_of(sim, west, lambda: west.physics.world) is None
