import collections

import cellwright
from marches import (
    EAST, FAR_EAST, WEST, cluster, kill_owner, logged, on_cell_of, scouts, warnings
)

PLAIN = [
    None, True, -5, 2**70, 1.5, float("inf"), "é", "\ud800", b"\0", (1, (2,)), {1, 2}, {"a": [1]},
    frozenset({3}), collections.deque([1], 4), cellwright.Vector2(1, 2), cellwright.Vector3(1, 2, 3)
]


def test_a_think_and_delayed_calls_keep_their_times_across_many_borders():
    with cluster() as sim:
        (scout,) = scouts(sim, WEST)
        start = cellwright.time()
        scout.setThink(scout.beat, 0.5)
        scout.later(3.5, scout.ring, "kept")
        cancelled = scout.later(3.6, scout.ring, "cancelled")
        for number in range(10):
            scout.position = (EAST, WEST)[number % 2]
            sim.step(3)
        assert on_cell_of(sim, scout, lambda: cellwright.cancelLater(cancelled))
        sim.run(1)
        assert len(logged(scout, "entered")) == 10
        assert [round(time - start, 3) for time, in logged(scout, "beat")] == [
            0.5 * number for number in range(1, 9)
        ]
        ((word, time),) = logged(scout, "ring")
        assert (word, round(time - start, 3)) == ("kept", 3.5)


def test_all_that_can_be_packed_comes_back_from_a_checkpoint():
    with cluster() as sim:
        from Scout import Mood

        scout, near, far, gone = scouts(sim, EAST, WEST, (-900, 0, 0), WEST)
        gone.destroy()
        for number, value in enumerate(PLAIN):
            setattr(scout, f"value{number}", value)
        scout.memories = memories = [near, far, gone]
        scout.twice = (memories, [memories], scout.ring)
        scout.mood = Mood(scout, memories)
        scout.mood.state = scout.mood.angry
        scout.targetname = "scout"
        scout.setThink(scout.beat)
        scout.call = scout.later(7, scout.ring, "after")
        kill_owner(sim, scout)

        assert [getattr(scout, f"value{number}") for number in range(len(PLAIN))] == PLAIN
        assert scout.memories is not memories and scout.memories == [near, far, gone]
        assert scout.twice[0] is scout.twice[1][0] is scout.mood.memories is scout.memories
        assert scout.twice[2] == scout.ring and scout.mood.scout is scout
        assert scout.mood.state() == "angry" and gone.isDestroyed
        assert on_cell_of(sim, far, lambda: cellwright.named("scout")) == [scout]
        sim.run(2)
        assert len(logged(scout, "restored")) == len(logged(scout, "ring")) == 1
        assert logged(scout, "beat")[-1][0] > cellwright.time() - 0.6


def test_a_restore_forgets_what_came_after_the_checkpoint():
    with cluster() as sim:
        packer = sim.spawn("Packer", EAST)
        packer.strap, packer.lamp.lit, packer.items = "tight", 3, [1]
        sim.run(2.5)
        packer.items.append(2)  # which assigns nothing
        sim.run(2.5)
        packer.strap, packer.lamp.lit, packer.lamp.soot, packer.extra = "loose", 4, 1, 1
        sim.cluster.owner_of(packer).kill()
        sim.run(3)
        assert (packer.strap, vars(packer.lamp), packer.items) == ("tight", {"lit": 3}, [1, 2])
        assert not hasattr(packer, "extra")


def test_what_cannot_be_packed_draws_one_warning_and_moves_by_reference():
    with warnings() as lines, cluster() as sim:
        scout, other = scouts(sim, WEST, WEST)
        rung = []
        scout.callback = other.callback = callback = lambda: 0
        scout.later(7, lambda: rung.append(scout.isReal()))
        for place in (EAST, WEST, FAR_EAST):
            scout.position = other.position = place
            sim.step(3)
        kill_owner(sim, scout)
        sim.run(2)
        assert scout.callback is callback and rung == [True]
    assert len(lines) == 2
    assert f"Scout {scout.id}: the attribute callback cannot move to another cell" in lines[0]
    assert f"Scout {scout.id}: the delayed call of <lambda> cannot move" in lines[1]


def test_an_entity_waits_at_a_border_for_a_short_task_and_loses_a_long_one():
    with warnings() as lines, cluster() as sim:
        quick, slow = scouts(sim, WEST, WEST)
        short = cellwright.startTask(quick.ponder(1), quick)
        long = cellwright.startTask(slow.ponder(60), slow)
        quick.position = slow.position = EAST
        sim.run(3)
        assert short.result() == 100 and isinstance(long.exception(), cellwright.CancelledError)
        assert quick.log == slow.log == [("pondered",), ("entered",)]
    (line,) = lines
    assert f"Scout {slow.id}: the task ponder cannot move to another cell" in line


def test_a_handle_works_while_its_entity_is_on_its_way():
    with cluster() as sim:
        (scout,) = scouts(sim, WEST)
        sim.cluster.set_links(latency=0.3)
        scout.position = EAST
        sim.step()
        assert sim.cluster.owner_of(scout) is None and cellwright.entities[scout.id] is scout
        assert scout.position == EAST and not scout.isDestroyed
        scout.hp, scout.plan = 5, "rest"
        scout.tell(1)
        sim.settle()
        assert (scout.hp, scout.plan, logged(scout, "tell")) == (5, "rest", [(1,)])


def test_a_list_property_that_the_test_holds_stays_live():
    with cluster() as sim:
        (scout,) = scouts(sim, WEST)
        bag, first = scout.bag, sim.cluster.owner_of(scout)
        scout.position = FAR_EAST
        sim.settle()
        first.kill()
        bag.append(1)
        assert scout.bag == [1]
