"""The demo's level."""

import cellwright
import town
from cellwright.testing import Sim


def test_every_entity_in_the_keep_has_a_class():
    with Sim():
        level = cellwright.levelOf(1)
        assert level.placed == 14 and level.unknown == {}


def test_a_visitor_passes_the_gate_fights_rides_the_lift_and_teleports_out():
    with Sim(latency=0.05, loss=0.05) as sim:
        ann = sim.join("ann", position=(20, 0, -3))
        ann.eval("setattr(p := cellwright.player(), 'steps', p.raidTheKeep())")
        ann.eval("setattr(p, 'steps', __import__('itertools').chain(p.steps, iter(int, 1)))")
        path, had_shotgun = [], False
        for _ in range(250):
            sim.step()
            path.append(ann.player.position.copy())
            had_shotgun |= "shotgun" in ann.player.inventory
        assert had_shotgun and any(point.y > 2.9 and point.x > 27 for point in path)
        assert not town.is_in_keep(path[-1].x, path[-1].z) and path[-1].distTo((20, 0, 0)) < 10
        assert ann.eval("p.model.name") == "people/figure.obj"
        assert any(event.get("name") == "health" for event in ann.events)


def test_a_sentry_is_relieved_after_it_dies():
    with Sim() as sim:
        sentry = cellwright.find(type="Sentry")[0]
        cellwright.damage(sentry, sentry.health)
        sim.run(9)
        assert sentry.isDestroyed
        assert [each.health > 0 for each in cellwright.find(type="Sentry")] == [True, True]
