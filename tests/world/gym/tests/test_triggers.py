from helpers import awake, near, placed, thing, touched, walker


def sheet(x):
    return thing((x, 0, 60), solid="trigger", mins=(0, 0, -5), maxs=(0.01, 9, 5))


def test_a_trigger_hears_each_tick_of_a_box_in_it_however_that_came_there():
    with awake() as sim:
        ann, ghost = walker(0, 60), thing((0, 1, 60))
        sim.run(0.5)
        trigger = sheet(0)
        sim.step(3)
        assert trigger.told("touch") == [(ann, None)] * 3 and not touched(ann) + touched(ghost)
        ann.position = (-5, 0.75, 60)
        sim.step()
        ann.position = (5, 0.75, 60)
        sim.step()
        assert len(touched(trigger)) == 3
        ann.teleport(None, (0, 0.75, 60))
        sim.step()
        trigger.physics.linked = False
        sim.step(3)
        assert len(touched(trigger)) == 4


def test_nothing_is_too_fast_for_a_thin_trigger():
    with awake() as sim:
        trigger = sheet(0)
        movers = [
            thing((-73, 2 + i, 60), (500, 0, 0), solid="box", moveType=name)
            for i, name in enumerate(("noclip", "fly", "missile"))
        ]
        sim.run(1)
        assert sorted(touched(trigger), key=lambda mover: mover.id) == movers


def test_a_trigger_with_a_model_is_its_brushes():
    with awake() as sim:
        inside, _ = walker(-48, 42), walker(-42, 48)
        sim.step()
        assert touched(placed("wedge")) == [inside]


def test_a_hook_takes_back_the_touches_that_it_has_made_untrue():
    with awake() as sim:
        prize = sheet(0)
        prize.on["touch"] = lambda *_: setattr(prize.physics, "linked", False)
        walker(0, 58), walker(0, 62)
        gates, ann = [sheet(30), sheet(30)], walker(30, 60)
        for gate in gates:
            gate.on["touch"] = lambda other, _: other.teleport(None, other.position + (9, 0, 0))
        mines, bob = [sheet(-30), sheet(-30)], walker(-30, 60)
        for mine in mines:
            mine.on["touch"] = lambda other, _: other.destroy()
        sim.run(0.5)
        assert len(touched(prize)) == 1 and bob.isDestroyed
        near(ann.position, (39, 0.75, 60))
