"""Visual entities in client scripts."""

import math

import cellwright
from cellwright.testing import Sim, raises
from support import ORIGIN, of_type


def create(client, arguments, type="Spark"):
    return client.eval(f"cellwright.createEntity({type!r}, {arguments})")


def ask(client, id, expression):
    return client.eval(f"(lambda e: {expression})(cellwright.entities[{id}])")


def test_it_follows_the_formula_and_goes_on_from_where_it_is_changed():
    with Sim() as sim:
        ann = sim.join("ann")
        flight = "velocity=(4, 20, 0), acceleration=(0, -10, 2), angularVelocity=(0, 0, 2)"
        spark = create(ann, f"(1, 2, 3), {flight}")
        sim.run(2)
        assert ask(ann, spark, "e.first_velocity") == (4, 20, 0)
        assert ask(ann, spark, "(*e.position, *e.velocity)") == (9, 22, 7, 4, 0, 4)
        assert abs(ask(ann, spark, "e.yaw") - (4 - 2 * math.pi)) < 1e-6
        ask(ann, spark, "setattr(e.velocity, 'x', -1)")
        sim.run(1)
        assert ask(ann, spark, "tuple(e.position)") == (8, 17, 12)
        ask(ann, spark, "setattr(e, 'position', (0, 0, 0))")
        sim.run(1)
        assert ask(ann, spark, "tuple(e.position)") == (-1, -15, 7)


def test_updates_come_ten_times_a_second_and_only_to_visual_entities():
    with Sim(settings={"tick_rate": 50}) as sim:
        ann = sim.join("ann")
        still, moving = create(ann, "(0, 0, 0)"), create(ann, "velocity=(1, 0, 0)")
        brief = create(ann, "lifetime=None, most_updates=3")
        sim.run(1)
        assert ask(ann, moving, "e.updates") == [0.1] * 10
        assert ask(ann, still, "e.updates") == [] and brief not in ann.active
        ask(ann, still, "setattr(e, 'acceleration', (0, 1, 0))")
        sim.run(0.2)
        assert ask(ann, still, "e.updates") == [0.1] * 2


def test_it_ends_with_its_lifetime_out_of_view_or_with_the_space():
    with Sim() as sim:
        ann = sim.join("ann")
        plain, timed = create(ann, "(500, 0, 0)"), create(ann, "lifetime=0.5")
        runner, faller = create(ann, "velocity=(95, 0, 0)"), create(ann, "velocity=(0, -50, 0)")
        outer, inner = create(ann, "(0, 0, 50), lifetime=None"), create(ann, "lifetime=99")
        sim.run(0.4)
        assert ask(ann, timed, "e.lifetime") == 0.1
        sim.run(0.1)
        assert of_type(ann, "Spark").keys() == {plain, runner, faller, outer, inner}
        sim.run(0.6)
        assert runner in ann.active
        sim.run(0.1)
        assert runner not in ann.active and faller in ann.active
        sim.run(1.2)
        assert of_type(ann, "Spark").keys() == {plain, outer, inner}
        ann.player.setAoIRadius(30)
        sim.run(0.5)
        assert of_type(ann, "Spark").keys() == {plain, inner}
        ann.player.teleport(cellwright.createSpace(), ORIGIN)
        sim.settle()
        assert of_type(ann, "Spark").keys() == {plain} and not ann.cached


def test_it_flies_relative_to_a_vehicle_and_on_when_that_goes():
    with Sim() as sim:
        ann = sim.join("ann")
        crate = sim.spawn("Crate", (10, 0, 0))
        sim.settle()
        spark = create(ann, f"0, {crate.id}, (1, 0, 0), (0, 0, 0), dict(velocity=(0, 1, 0))")
        sim.run(1)
        assert ask(ann, spark, "tuple(e.position)") == (11, 1, 0)
        crate.destroy()
        sim.run(1)
        assert ask(ann, spark, "(*e.position, e.vehicle)") == (11, 2, 0, None)


def test_the_names_stay_free_for_properties_and_for_the_servers_entities():
    with Sim() as sim:
        ann = sim.join("ann")
        torch = create(ann, "lifetime=1", "Torch")
        ann.eval("setattr(cellwright.player(), 'lifetime', 'long')")
        sim.run(2)
        assert ask(ann, torch, "e.lifetime") == 1
        assert ann.eval("cellwright.player().lifetime") == "long"
        assert not ann.eval("hasattr(cellwright.player(), 'acceleration')")


def test_wrong_calls():
    with Sim() as sim:
        ann = sim.join("ann")
        for arguments in ("lifetime=-1", "lifetime=float('nan')", "velocity=(1e9, 0, 0)"):
            with raises(ValueError, arguments.split("=")[0]):
                create(ann, arguments)
        with raises(TypeError, ""):
            create(ann, "lifetime='x'")
        with raises(AttributeError, "only a client-only entity's velocity"):
            ann.eval("setattr(cellwright.player(), 'velocity', (1, 0, 0))")
        assert len(ann.active) == 1
