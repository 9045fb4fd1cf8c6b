"""Client scripts, resources and client-only entities."""

from cellwright.testing import Sim, raises
from helpers import BAD_LINK, FAR, presence, script_log

ORIGIN = (0, 0, 0)
STORY = ("prerequisites", "onEnterWorld", "set_isOpen", "creak", "onLeaveWorld")


def test_prerequisites_gate_each_entry_and_are_released_on_leaving():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        assert ann.stats["resources"] == 1
        door = sim.spawn("Door", ORIGIN, style="iron")
        sim.settle()
        assert ann.stats["resources"] == 2
        ann.eval(f"cellwright.entities[{door.id}].cell.open()")
        sim.settle()
        door.position = FAR
        sim.settle()
        assert ann.stats["resources"] == 1
        door.style, door.nextThink, door.position = "oak", None, ORIGIN
        sim.settle()
        assert script_log(ann, door, *STORY) == [
            ("prerequisites", "iron"),
            ("onEnterWorld", ["doors/iron.glb"]),
            ("set_isOpen", 0),
            ("creak",),
            ("onLeaveWorld",),
            ("prerequisites", "oak"),
            ("onEnterWorld", ["doors/oak.glb"]),
        ]


def test_a_loading_entity_takes_changes_quietly_and_holds_its_calls():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.pause_loading()
        door, probe = sim.spawn("Door", ORIGIN), sim.spawn("Probe", ORIGIN)
        sim.step()
        door.open(0)
        sim.step(3)
        assert ann.pending[door.id]["isOpen"] and probe.id in ann.active
        ann.pause_loading(False)
        sim.settle()
        told = [entry[0] for entry in script_log(ann, door, *STORY)]
        assert told == ["prerequisites", "onEnterWorld", "creak"]


def test_an_entity_that_leaves_while_loading_never_enters():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.pause_loading()
        door = sim.spawn("Door", ORIGIN)
        sim.step(3)
        door.position = FAR
        sim.step(3)
        ann.pause_loading(False)
        sim.settle()
        assert door.id in ann.cached and presence(ann, door) == []
        assert ann.stats["resources"] == 1


def test_an_entity_enters_without_a_resource_that_is_missing_or_escapes():
    with Sim() as sim:
        doors = [sim.spawn("Door", ORIGIN, style=style) for style in ("glass", "../../outside")]
        ann = sim.join("ann")
        sim.settle()
        for door in doors:
            assert script_log(ann, door, "onEnterWorld") == [("onEnterWorld", [])]


def test_a_client_only_entity_exists_on_one_client_alone():
    with Sim() as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        id = ann.eval(
            "__import__('BigWorld').createEntity("
            "'Confetti', cellwright.player().spaceID, 0, (1, 2, 3), (0, 0, 0), {'colour': 'red'})"
        )
        sim.settle()
        assert ann.active[id] == {"type": "Confetti", "position": (1, 2, 3), "colour": "red"}
        assert id not in bob.active and sim.stats["entities"] == 2
        ann.eval(f"cellwright.destroyEntity({id})")
        assert id not in ann.active


def test_each_client_has_an_interpreter_of_its_own():
    with Sim() as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        ann.eval("setattr(__import__('Probe'), 'mark', 1)")
        with raises(AttributeError, "mark"):
            bob.eval("__import__('Probe').mark")
        assert bob.eval("cellwright.player().id") == bob.player.id
