"""Base entities, their properties and timers, and their cell parts."""

import cellwright
from cellwright.testing import raises
from support import ROUGH, base_journal, create, on_base, realm


def test_properties_are_typed_and_a_destroyed_entity_raises():
    with realm() as sim:
        guild = create(sim, "'Guild', level=3")
        assert on_base(sim, guild, "(e.level, e.className, e.cell)") == (3, "Guild", None)
        with raises(cellwright.RangeError):
            on_base(sim, guild, "setattr(e, 'level', 256)")
        before = sim.base.eval("len(entities)")
        with raises(TypeError):
            create(sim, "'Guild', lvel=3")
        with raises(cellwright.SpawnError):
            create(sim, "'Tourist'")
        assert sim.base.eval("len(entities)") == before
        with raises(cellwright.DestroyedError):
            on_base(sim, guild, "(e.destroy(), e.level)")
        assert base_journal(sim) == [("Guild", "onDestroy")]
        assert not sim.base.eval(f"{guild} in entities")


def test_timers_ring_in_order_until_they_are_removed():
    with realm() as sim:
        guild, doomed = create(sim, "'Guild'"), create(sim, "'Guild'")
        beat = on_base(sim, guild, "e.addTimer(0.2, 0.3, 'beat')")
        on_base(sim, guild, "[e.addTimer(0.3, 0, {'n': 1}), e.addTimer(0, 0, 'now')]")
        on_base(sim, doomed, "(e.addTimer(0.1), e.destroy())")
        base_journal(sim)
        sim.run(0.8)
        assert base_journal(sim) == [
            (0.1, "now"), (0.2, "beat"), (0.3, {"n": 1}), (0.5, "beat"), (0.8, "beat"),
        ]
        assert on_base(sim, guild, f"(e.delTimer({beat}), e.delTimer({beat}))") == (True, False)
        sim.run(1)
        assert base_journal(sim) == []


def test_many_timers_ring_sorted_whatever_is_removed():
    with realm() as sim:
        guild = create(sim, "'Guild'")
        times = [(i * 37 % 200 + 1) / 10 for i in range(200)]
        ids = on_base(sim, guild, f"[e.addTimer(t, 0, t) for t in {times}]")
        on_base(sim, guild, f"[e.delTimer(i) for i in {ids[::3]}]")
        sim.run(21)
        assert base_journal(sim) == [(t, t) for t in sorted(set(times) - set(times[::3]))]


def test_a_cell_part_comes_from_cell_data_and_returns_to_it():
    with realm() as sim:
        keep = create(sim, "'Keep', flag='red', position=(1, 2, 3)")
        on_base(sim, keep, "e.createCellEntity()")
        with raises(RuntimeError):
            on_base(sim, keep, "e.createCellEntity()")
        sim.step()
        part = cellwright.entities[keep]
        assert (part.flag, part.position, part.spaceID) == ("red", (1, 2, 3), 1)
        assert not on_base(sim, keep, "hasattr(e, 'cellData')")
        part.flag, part.position = "blue", (5, 0, 0)
        part.destroy()
        sim.step()
        assert base_journal(sim) == [("Keep", "onGetCell"), ("Keep", "onLoseCell")]
        data = on_base(sim, keep, "e.cellData")
        assert (data["flag"], data["position"]) == ("blue", (5, 0, 0))
        on_base(sim, keep, "e.cellData.update(flag=5)")
        with raises(TypeError):
            on_base(sim, keep, "e.createCellEntity()")


def test_a_new_space_lasts_while_a_cell_part_is_in_it():
    with realm() as sim:
        first, second = create(sim, "'Keep'"), create(sim, "'Keep'")
        on_base(sim, first, "e.createCellEntityInNewSpace()")
        on_base(sim, second, f"e.createCellEntity(entities[{first}].cell)")
        sim.step()
        space = cellwright.entities[first].spaceID
        assert space != 1 and cellwright.entities[second].spaceID == space
        bystander = sim.spawn("Tourist", (0, 0, 0), space=space)
        on_base(sim, first, "e.destroy()")
        sim.run(5)
        assert first not in cellwright.entities and not bystander.isDestroyed
        on_base(sim, second, "e.destroyCellEntity()")
        sim.run(5)
        assert bystander.isDestroyed
        on_base(sim, second, "e.createCellEntity()")
        sim.step()
        assert cellwright.entities[second].spaceID == 1


def test_a_cell_part_that_cannot_be_made_says_why():
    with realm() as sim:
        keep, guild = create(sim, "'Keep', flag='red'"), create(sim, "'Guild'")
        on_base(sim, keep, f"e.createCellEntity(entities[{guild}])")
        sim.step()
        on_base(sim, keep, "e.createCellEntityInNewSpace('nowhere.map')")
        sim.step()
        near, level = base_journal(sim)
        assert near[1:] == ("onCreateCellFailure", f"entity {guild} has no cell part to be near")
        assert "nowhere.map" in level[2]
        assert on_base(sim, keep, "(e.cell, e.cellData['flag'])") == (None, "red")


def test_a_watcher_follows_a_cell_part_that_is_made_again_and_again():
    for seed in range(4):
        with realm(seed=seed, **ROUGH) as sim:
            ann = sim.join("ann", scripts=False)
            keep = create(sim, "'Keep'")
            for turn in range(12):
                on_base(sim, keep, f"(e.cellData.update(flag='{turn}'), e.createCellEntity())")
                sim.step(1 + turn % 3)
                for _ in range(12 - turn):
                    cellwright.entities[keep].allClients.ring(0)
                if turn < 11:
                    sim.step(turn % 4)
                    cellwright.entities[keep].destroy()
                    sim.step()
            cellwright.entities[keep].allClients.ring(99)
            sim.settle()
            assert ann.active[keep]["flag"] == "11"
            assert ann.events[-1]["value"] == [99]


def test_ids_never_collide_between_roles_even_across_the_wrap():
    for near_wrap in (False, True):
        with realm(near_wrap=near_wrap) as sim:
            on_cell = {sim.spawn("Tourist", (0, 0, 0)).id for _ in range(2500)}
            others = sim.base.eval("{cellwright.createEntity('Guild').id for _ in range(2500)}")
            assert len(on_cell | others) == 5000
            assert all(0 < id < 2**31 for id in on_cell | others)


def test_an_exception_on_the_base_is_reported_and_the_world_goes_on():
    with realm() as sim:
        hero = create(sim, "'Hero'")
        on_base(sim, hero, "e.createCellEntity()")
        sim.step()
        cellwright.entities[hero].base.buy("rope")  # it has no client to tell
        sim.step()
        error = sim.errors.pop()
        assert isinstance(error, AttributeError) and "on the base" in error.__notes__[-1]
        assert on_base(sim, hero, "e.bag") == ["rope"]
