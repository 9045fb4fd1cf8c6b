"""Entities, their values and their motion."""

import cellwright
from _cellwright_host import replies, report, shapes
from _cellwright_host.admin import entity_text
from cellwright.console import CommandError, running, text
from cellwright.testing import Sim, raises
from page import limit, setting
from sides import HERE, LENGTH_SIZE, both_sides, fill, nested


def test_values():
    with Sim() as sim:
        thing = sim.spawn("Thing", HERE)
        both_sides("One value", lambda n: setattr(thing, "a", bytes(n - LENGTH_SIZE)))
        both_sides("Nesting of a value", lambda n: setattr(thing, "data", nested(n, 0)))
        thing.b = thing.c = thing.a
        thing.e = bytes(100_000 - LENGTH_SIZE)
        taken = 3 * limit("One value") + 100_000 + LENGTH_SIZE
        both_sides("An entity's client-visible properties",
                   lambda n: setattr(thing, "d", bytes(n - taken)), text="client-visible")
        both_sides("A space's data", lambda n: cellwright.setSpaceData(1, "k", "x" * (n - 4)))
        both_sides("A temporary's properties",
                   lambda n: cellwright.spawnTemporary("Flash", HERE, sound=bytes(n - 3)))
        for size, cause in (0, "x" * 9), (1, "1 to"):
            with raises(ValueError, cause):
                cellwright.createSpace(".map".rjust(limit("A level's name") + size, "x"))


def test_counts():
    with Sim(settings={setting("Entities in a role"): 20, "max_clients": 0}) as sim:
        things = fill(20, lambda: sim.spawn("Thing", HERE), cellwright.SpawnError)
        thing = things[0]
        both_sides("A timer's or a delayed call's wait", lambda n: thing.cancel(thing.addTimer(n)))
        both_sides("A timer's or a delayed call's wait", lambda n: thing.later(n, print))
        adders = {"An entity's timers": thing.addTimer, "An entity's traps": thing.addProximity}
        for row, add in adders.items():
            ids = fill(limit(row), lambda: add(5))
            assert thing.cancel(ids[0]) and add(5)
        pairs = zip(things[1:], things)
        fill(limit("Riders on riders"), lambda: type(thing).boardVehicle(*next(pairs)), ValueError)

        most = limit("An entity's timers")
        clerk = sim.base.eval("cellwright.createEntity('Clerk').id")
        add = f"cellwright.entities[{clerk}].addTimer(5)"
        assert sim.base.eval(f"len([{add} for _ in range({most})])") == most
        with raises(RuntimeError, str(most)):
            sim.base.eval(add)
        sim.base.eval("len([cellwright.createEntity('Clerk') for _ in range(19)])")
        with raises(RuntimeError, "max_entities"):
            sim.base.eval("cellwright.createEntity('Clerk').id")


def test_motion():
    with Sim() as sim:
        thing, player = sim.spawn("Thing", HERE), sim.join("ann", scripts=False).player
        for row, owner, name in [
            ("A coordinate", thing, "position"),
            ("A speed", thing, "velocity"),
            ("An acceleration", thing, "acceleration"),
            ("An angle or an angular velocity", thing, "direction"),
            ("An angle or an angular velocity", thing, "angularVelocity"),
            ("A box's reach from its position", thing.physics, "maxs"),
        ]:
            both_sides(row, lambda n: setattr(owner, name, (-n, 0, 0)))
            both_sides(row, lambda n: setattr(owner, name, (0, 0, n)))
        for _ in range(3):
            sim.step()
            assert thing.position.z == limit("A coordinate")
        thing.position = HERE
        sim.step()
        assert thing.velocity.z == limit("A speed")

        both_sides("A space's gravity", lambda n: cellwright.setGravity(1, n))
        both_sides("A body's factor of gravity", lambda n: setattr(thing.physics, "gravity", n))
        for change in (lambda n: setattr(thing, "appealRadius", n), player.setAoIRadius,
                       lambda n: player.setAoIRadius(1, n)):
            both_sides("A radius of interest or appeal, or a margin", change)
        sim.step()


def test_what_tools_show():
    with Sim() as sim:
        board, everywhere = shapes.Board(), (-9, -9, 9, 9)
        kept, shown = limit("Debug shapes kept"), limit("Debug shapes in a frame")
        for count in range(1, kept + 2):
            space = 1 if count <= shown + 1 else 2
            board.draw("circle", HERE, 1, "red", 5, None, space)
            if count in (shown, shown + 1):
                found, has_more = board.within(1, everywhere)
                assert (len(found), has_more) == (shown, count > shown)
            elif count >= kept:
                assert board.within(3, everywhere) == ([], count > kept)

        thing = sim.spawn("Thing", HERE)
        for more in 0, 1:
            whole = "x" * (limit("A value in the console") + more)
            assert (text.shortened(whole) == whole) != more
            message = "x" * (limit("The message of a `RemoteError`") - len("OSError: ") + more)
            assert replies.message_of(OSError(message)).endswith(f" {message}") != more
            thing.words = "x" * (limit("A value in the inspector") - len("''") + more)
            rows = dict(dict(entity_text.groups(thing))["Script attributes"])
            assert (rows["words"] == repr(thing.words)) != more

        most = limit("Rows in one group of an entity's values, in the inspector")
        for count in most, most + 1:
            crowded = sim.spawn("Thing", HERE)
            vars(crowded).clear()
            vars(crowded).update({f"a{n}": n for n in range(count)})
            names = [name for name, _ in dict(entity_text.groups(crowded))["Script attributes"]]
            assert names == [f"a{n}" for n in range(most)] + ["…"] * (count > most)

        most = limit("A debug shape's text")
        for size in most, most + 1:
            recorder = shapes.Recorder()
            recorder.draw("text", HERE, "x" * size, "red", 0, None, 1)
            assert recorder.shapes[0]["text"] == "x" * most

        most = limit("A traceback")
        for size in most, most + 1:
            shown = report.format_exception(OSError("x" * (size - len("OSError: "))))
            assert ("left out" in shown) == (size > most)

        both_sides("Levels of overload", sim.overload, ValueError)
        sim.overload(0)

        for row, command in ("A profile", "profile"), ("A drain", "drain"):
            with raises(CommandError, f"up to {limit(row)} seconds"):
                sim.console(f"{command} {limit(row) + 1}")
            assert not running.run([command, str(limit(row))]).done()
