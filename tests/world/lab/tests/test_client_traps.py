"""What a client's Entity has from BigWorld: traps, filters and models."""

from cellwright.testing import Sim, raises


def test_a_trap_tells_who_is_inside_whenever_that_changes():
    with Sim() as sim:
        ann = sim.join("ann", position=(0, 0, 0))
        bird = sim.spawn("Bird", (20, 0, 0))
        ann.eval("setattr(cellwright.player(), 'told', [])")
        handler = "lambda inside: cellwright.player().told.append([e.id for e in inside])"
        trap = ann.eval(f"cellwright.player().addTrap(5, {handler})")
        for x in 3, 4, 30:
            bird.teleport(None, (x, 0, 0))
            sim.run(2)
        ann.eval(f"cellwright.player().delTrap({trap})")
        bird.teleport(None, (1, 0, 0))
        sim.run(2)
        assert ann.eval("cellwright.player().told") == [[bird.id], []]
        with raises(ValueError):
            ann.eval(f"cellwright.player().delTrap({trap})")


def test_the_dumb_filter_shows_the_newest_pose():
    with Sim(latency=0.1) as sim:
        ann = sim.join("ann", position=(0, 0, 0))
        bird = sim.spawn("Bird", (0, 0, 0), velocity=(10, 0, 0))
        sim.run(3)
        seen, newest = f"cellwright.entities[{bird.id}]", ann.active[bird.id]["position"][0]
        for name, is_newest in ("DumbFilter", True), ("AvatarFilter", False):
            ann.eval(f"setattr({seen}, 'filter', cellwright.{name}())")
            assert (ann.eval(f"{seen}.position.x") == newest) == is_newest


def test_each_entity_has_its_own_models():
    with Sim() as sim:
        ann, bird = sim.join("ann"), sim.spawn("Bird", (1, 0, 0))
        sim.settle()
        ann.eval("cellwright.player().addModel(cellwright.Model('doors/oak.glb'))")
        assert ann.eval("[each.name for each in cellwright.player().models]") == ["doors/oak.glb"]
        assert ann.eval(f"cellwright.entities[{bird.id}].models") == []
        ann.eval("cellwright.player().delModel(cellwright.player().models[0])")
        assert ann.eval("cellwright.player().models") == []
