"""The cell's side of KBEngine's API."""

import math

import BigWorld
import cellwright
import journal
import KBEngine
from cellwright.testing import Sim, raises


def wolf(position=(0, 0, 0), space=1):
    return KBEngine.createEntity("Wolf", space, position, (0, 0, 0), {})


def heard():
    """The wolves' callbacks since this was last asked."""
    entries = [entry[1:] for entry in journal.entries if entry[0] == "Wolf"]
    journal.entries.clear()
    return entries


def quiet(sim):
    sim.run(2)
    heard()


def test_on_move_runs_for_each_step_and_on_move_over_at_the_end():
    with Sim() as sim:
        quiet(sim)
        runner, token = wolf(), object()
        assert heard() == [("__init__",), ("onEnterSpace",)]
        controller = runner.move((4, 9, 0), token)
        sim.run(3)
        assert heard() == [("onMoveOver", controller, token)]
        assert (runner.steps, tuple(runner.position)) == (10, (4, 0, 0))

        for which in "Movement", None:
            controller = runner.move((100, 0, 0))
            runner.cancelController(which or controller)
            sim.run(1)
            assert (runner.steps, runner.position.x, heard()) == (10, 4, [])


def test_a_movement_keeps_its_id_when_it_is_accelerated():
    with Sim() as sim:
        runner = wolf()
        assert runner.accelerate("Movement", 1) == 0
        controller = runner.move((100, 0, 0))
        assert runner.accelerate("Movement", 6) == 10
        sim.run(1)
        runner.cancelController(controller)
        sim.run(1)
        assert abs(runner.position.x - 10) < 1e-6


def test_a_move_to_an_entity_fails_without_it():
    with Sim() as sim:
        hunter, quarry = wolf(), wolf((50, 0, 0))
        quiet(sim)
        first = hunter.moveToEntity(quarry.id, 4, 0, "a")
        quarry.destroy()
        sim.run(1)
        second = hunter.moveToEntity(quarry.id, 4, 0, "b")
        sim.run(1)
        assert heard() == [("onDestroy",), ("onLeaveSpace",),
                           ("onMoveFailure", first, "a"), ("onMoveFailure", second, "b")]


def test_a_yaw_rotator_takes_the_short_way():
    with Sim() as sim:
        turner = wolf()
        quiet(sim)
        turner.yaw = 3
        controller = turner.addYawRotator(-2, 1, "there")
        sim.run(1)
        assert abs(math.remainder(turner.yaw - 4, math.tau)) < 1e-4 and not heard()
        sim.run(1)
        assert (turner.yaw, heard()) == (-2, [("onTurn", controller, "there")])


def test_a_range_is_a_square():
    with Sim():
        centre, corner, _ = wolf(), wolf((9, 0, 9)), wolf((11, 0, 0))
        assert centre.entitiesInRange(10, "Wolf") == [corner]


def test_a_space_ends_with_its_last_entity_or_when_told():
    with Sim() as sim:
        quiet(sim)
        one, two = cellwright.createSpace(), cellwright.createSpace()
        leaver, host, gone = wolf(space=one), wolf(space=two), wolf()
        gone.destroy()
        heard()
        leaver.teleport(gone, (0, 0, 0), (0, 0, 0))
        leaver.teleport(host, (0, 0, 0), (0, 0, 0))
        assert heard() == [("onTeleportFailure",), ("onLeaveSpace",), ("onEnterSpace",)]
        host.destroySpace()
        assert heard() == [("onSpaceGone",), ("onDestroy",), ("onLeaveSpace",)] * 2
        for space in one, two:
            with raises(ValueError):
                wolf(space=space)


def test_space_data_and_the_entry_script():
    with Sim() as sim:
        KBEngine.addSpaceGeometryMapping(1, None, "spaces/home")
        sim.step(2)
        assert journal.entries == [("kbemain", "onInit", False),
                                   ("kbemain", "onSpaceData", "_mapping", "spaces/home"),
                                   ("kbemain", "onAllSpaceGeometryLoaded", "spaces/home")]
        assert KBEngine.getSpaceData(1, "_mapping") == "spaces/home"
        assert KBEngine.publish() == 1
        assert KBEngine.hasRes("server\\kbengine.xml") and not KBEngine.hasRes("spaces/home")


def test_events():
    with Sim():
        howler, howls = wolf(), []
        assert howler.registerEvent("howl", howls.append)
        howler.fireEvent("howl", 1)
        assert howler.deregisterEvent("howl", howls.append)
        howler.fireEvent("howl", 2)
        assert howls == [1]


def test_what_is_lacking_says_so():
    with Sim():
        lost = wolf()
        assert not lost.canNavigate()
        for error, use in [(NotImplementedError, lambda: lost.navigate((1, 0, 0), 1)),
                           (NotImplementedError, lambda: setattr(lost, "controlledBy", None)),
                           (AttributeError, lambda: KBEngine.raycast),
                           (AttributeError, lambda: BigWorld.addAppData),
                           (AttributeError, lambda: KBEngine.charge)]:
            with raises(error, "Cellwright lacks"):
                use()
