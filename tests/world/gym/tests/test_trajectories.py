import math

import cellwright
from cellwright.testing import Sim
from helpers import pusher, thing, walker


def records_while_watching(sim, ann, entity, ticks):
    """Checks the client's position on every tick, and counts the records that it needed."""
    before, history = sim.stats["records"], []
    for _ in range(ticks):
        sim.step()
        history.append(tuple(entity.position))
        if entity.id in ann.active:
            seen = ann.active[entity.id]["position"]
            assert min(math.dist(seen, position) for position in history[-2:]) < 0.06
    return sim.stats["records"] - before


def watcher(sim):
    ann = sim.join("ann", (0, 0.75, 10))
    sim.run(1)
    return ann


def test_a_grenade_is_one_record_for_each_bounce():
    with Sim() as sim:
        ann = watcher(sim)
        grenade = thing((0, 3, 60), (3, 20, 0), moveType="bounce")
        records = records_while_watching(sim, ann, grenade, 50)
        assert grenade.physics.onGround and records <= 1 + len(grenade.told("touch")) <= 6


def test_a_jump_a_rocket_and_a_lift_are_a_few_records_each():
    with Sim() as sim:
        bob, lift = walker(0, 60), pusher("lift")
        ann = watcher(sim)
        bob.physics.jump(20)
        assert records_while_watching(sim, ann, bob, 20) == 2
        lift.physics.moveTo((42, 5, 0), 2)
        assert records_while_watching(sim, ann, lift, 30) == 2
        rocket = thing((-60, 2, 5), (28, 0, 0), moveType="missile")
        assert records_while_watching(sim, ann, rocket, 40) == 2


def test_a_turning_pusher_is_one_record_and_another_when_it_stops():
    with Sim() as sim:
        table = pusher("table")
        ann = watcher(sim)
        table.physics.angularVelocity = (0, 0, 1.7)
        assert records_while_watching(sim, ann, table, 300) == 1
        yaw = f"cellwright.entity({table.id}).yaw"
        behind = (table.yaw - ann.eval(yaw)) % math.tau
        assert 0 < behind < 1.7 * 0.4
        table.physics.angularVelocity = (0, 0, 0)
        assert records_while_watching(sim, ann, table, 10) == 1
        assert abs(ann.eval(yaw) - table.yaw) < 1e-3


def test_no_client_sees_what_is_unlinked():
    with Sim() as sim:
        ann = watcher(sim)
        item = thing((0, 1, 0), linked=False)
        sim.settle()
        assert item.id not in ann.active and "unlinked" in cellwright.why(ann.player, item)
        item.physics.linked = True
        sim.settle()
        assert item.id in ann.active
