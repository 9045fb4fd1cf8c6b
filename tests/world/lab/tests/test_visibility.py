"""Who sees what, and why."""

import cellwright
from cellwright.testing import Sim
from helpers import BAD_LINK, FAR, presence

ORIGIN = (0, 0, 0)


def test_an_entity_with_an_appeal_radius_is_seen_from_afar():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        boss = sim.spawn("Boss", (401, 0, 0))
        bob = sim.join("bob", position=(2, 0, 0))
        for x, is_active in [(401, False), (400, True), (405, True), (406, False), (300, True)]:
            boss.position = (x, 0, 0)
            sim.settle()
            assert (boss.id in ann.active) == is_active and boss.id in bob.active
        boss.appealRadius = 0
        sim.settle()
        assert boss.id in ann.cached


def test_an_always_relevant_entity_is_seen_throughout_its_space_and_stays_awake():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        sun = sim.spawn("Probe", (5e5, 0, 0), alwaysRelevant=True, velocity=(1, 0, 0))
        bob = sim.join("bob")
        sim.settle()
        assert sun.id in ann.active and sun.id in bob.active and sun.position.x > 5e5
        cave = cellwright.createSpace()
        ann.player.teleport(cave, ORIGIN)
        sim.settle()
        assert sun.id not in ann.active
        sun.teleport(cave, FAR)
        sim.settle()
        assert sun.id in ann.active and sun.id not in bob.active


def test_F6_an_entity_leaves_only_when_the_last_reason_ends():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        friend = sim.spawn("Probe", ORIGIN, alwaysRelevant=True, appealRadius=2000)
        ann.player.addToManualAoI(friend)
        for end_reason in (
            lambda: setattr(friend, "position", FAR),
            lambda: setattr(friend, "alwaysRelevant", False),
            lambda: setattr(friend, "appealRadius", 0),
            lambda: ann.player.removeFromManualAoI(friend),
        ):
            sim.settle()
            assert presence(ann, friend) == ["enter"]
            end_reason()
        sim.settle()
        assert presence(ann, friend) == ["enter", "leave"]


def test_hiding_and_layers_overrule_every_reason():
    with Sim(**BAD_LINK) as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        thief = sim.spawn("Probe", ORIGIN, alwaysRelevant=True)

        def watchers():
            sim.settle()
            return [c.name for c in (ann, bob) if thief.id in c.active or thief.id in c.cached]

        assert watchers() == ["ann", "bob"]
        thief.hideFrom(ann.player)
        assert watchers() == ["bob"]
        thief.revealTo(ann.player)
        thief.layers, thief.hp = 0b110, 1
        assert watchers() == []
        ann.player.visibleLayers = 0b100
        assert watchers() == ["ann"] and ann.active[thief.id]["hp"] == 1
        assert set(ann.active) == {ann.player.id, thief.id}


def test_a_hidden_entity_leaves_no_byte():
    def traffic(has_ghost):
        with Sim() as sim:
            ann = sim.join("ann")
            rider = sim.spawn("Rock", ORIGIN)
            sim.settle()
            ann.link.tap()
            if has_ghost:
                ghost = sim.spawn("Probe", ORIGIN, label="boo")
                ghost.hideFrom(ann.player)
            for tick in range(50):
                if has_ghost:
                    ghost.hp, ghost.position = tick, (tick * 7 % 200, 0, 0)
                    ghost.allClients.count(tick)
                sim.step()
            if has_ghost:
                ghost.destroy()
            sim.run(3)
            assert rider.id in ann.active
            return ann.link.tapped

    assert traffic(True) == traffic(False)


def test_the_server_hears_of_entering_leaving_and_being_witnessed():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN)
        ann, bob = sim.join("ann"), sim.join("bob", position=(0, 0, 150))
        for change in (
            lambda: setattr(probe, "position", (0, 0, 75)),
            lambda: probe.hideFrom(ann.player),
            lambda: bob.disconnect(),
            lambda: probe.revealTo(ann.player),
        ):
            change()
            sim.settle()
        assert ann.player.entitiesInAoI() == [probe] and probe.isWitnessed
        probe.destroy()
        sim.step()
        sightings = ann.player.logged("onEnteredAoI", "onLeftAoI")
        assert sightings == [("onEnteredAoI", probe), ("onLeftAoI", probe)] * 2
        assert [entry[1] for entry in probe.logged("onWitnessed")] == [True, False, True]


def test_detail_levels_withhold_near_properties_and_catch_up():
    with Sim(**BAD_LINK) as sim:
        statue = sim.spawn("Statue", ORIGIN, inscription="FIRST", pose=1, height=1, marks=[1])
        ann = sim.join("ann", position=(90, 0, 0))
        ann.link.tap()

        def seen_from(x):
            ann.player.position = (x, 0, 0)
            sim.settle()
            view = ann.active[statue.id]
            return view["inscription"], view["marks"], view["pose"], view["height"]

        assert seen_from(90) == ("", [], 0, 1)
        assert seen_from(50) == ("", [], 1, 1)
        assert b"FIRST" not in ann.link.tapped
        assert seen_from(20) == ("FIRST", [1], 1, 1)
        seen_from(24)
        statue.marks.append(2)
        assert seen_from(24) == ("FIRST", [1, 2], 1, 1)
        seen_from(25)
        statue.marks.append(3)
        statue.inscription, statue.pose, statue.height = "SECOND", 2, 2
        assert seen_from(25) == ("FIRST", [1, 2], 2, 2)
        ann.player.position = FAR
        sim.settle()
        assert seen_from(0) == ("SECOND", [1, 2, 3], 2, 2)


def test_volatile_distances_freeze_far_movement_and_catch_up():
    with Sim() as sim:
        bird = sim.spawn("Bird", (60, 0, 0), velocity=(0, 0, 1))
        ann = sim.join("ann")
        sim.settle()
        first = ann.active[bird.id]["position"]
        pitch = f"cellwright.entities[{bird.id}].pitch"
        bird.velocity = (0, 0, -1)
        sim.run(5)
        assert ann.active[bird.id]["position"] == first

        bird.velocity = ORIGIN
        ann.player.position = (30, 0, 0)
        sim.run(1)
        assert bird.position.distTo(ann.active[bird.id]["position"]) < 0.01
        bird.pitch = 1
        sim.run(1)
        assert ann.eval(pitch) == 0
        ann.player.position = (50, 0, 0)
        sim.run(1)
        assert abs(ann.eval(pitch) - 1) < 1e-3


def test_why_names_the_cause():
    with Sim(settings={"net.bytes_per_second": 2000}) as sim:
        ann = sim.join("ann")
        plain, hidden = sim.spawn("Probe", (30, 0, 40)), sim.spawn("Probe", ORIGIN)
        hidden.hideFrom(ann.player)
        causes = {
            plain: "sees Probe 2: its distance, 50.0 m, is within the radius of 100 m.",
            hidden: "does not see Probe 3: a filter stops it: it is hidden",
            sim.spawn("Probe", FAR): "its distance, 900.0 m, is beyond the radius of 100 m",
            sim.spawn("Probe", ORIGIN, layers=6): "its layers are 0x6",
            sim.spawn("Spawner", ORIGIN): "server-only",
            sim.spawn("Probe", ORIGIN, space=cellwright.createSpace()): "it is in space 2",
            sim.spawn("Boss", (300, 0, 0)): "appealRadius is 400 m",
        }
        sim.settle()
        for entity, cause in causes.items():
            assert cause in cellwright.why(ann.player, entity)
        assert "no client" in cellwright.why(plain, ann.player)

        crowd = [sim.spawn("Probe", (i, 0, 0), label="x" * 100) for i in range(50)]
        sim.step()
        assert "waiting for the budget of 2000 bytes" in cellwright.why(ann.player, crowd[-1])
        crowd[0].destroy()
        assert "destroyed" in cellwright.why(ann.player, crowd[0])


def test_why_knows_of_a_client_that_is_still_loading():
    with Sim() as sim:
        ann = sim.join("ann")
        ann.pause_loading()
        door = sim.spawn("Door", ORIGIN)
        sim.run(2)
        assert door.id in ann.pending and "still loading" in cellwright.why(ann.player, door)
        ann.pause_loading(False)
        sim.settle()
        assert " sees Door" in cellwright.why(ann.player, door)


def test_hiding_an_entity_cuts_its_large_value_short():
    with Sim(settings={"net.bytes_per_second": 5000}, **BAD_LINK) as sim:
        probe = sim.spawn("Probe", ORIGIN)
        ann = sim.join("ann", scripts=False)
        sim.settle()
        probe.blob = b"SECRET" * 20_000
        sim.run(1)
        probe.hideFrom(ann.player)
        ann.link.tap()
        sim.run(5)
        assert probe.id not in ann.active and b"SECRET" not in ann.link.tapped

        # More parcels than may be under way at once, each given up at another stage.
        for number in range(150):
            probe.blob = bytes([number]) * 1500
            probe.revealTo(ann.player)
            sim.step(1 + number % 8)
            probe.hideFrom(ann.player)
            sim.step(number % 3)
        probe.revealTo(ann.player)
        sim.settle()
        assert ann.active[probe.id]["blob"] == probe.blob
