"""Remote methods, in both directions."""

from cellwright.testing import Sim, raises
from helpers import BAD_LINK, FAR, calls, presence, script_log

ORIGIN = (0, 0, 0)


def test_F28_calls_run_once_and_in_order_both_ways():
    with Sim(**BAD_LINK) as sim:
        probe = sim.spawn("Probe", ORIGIN)
        ann = sim.join("ann")
        sim.settle()
        for number in range(300):
            probe.allClients.count(number)
            ann.call(probe.id, "note", number)
            sim.step(number % 3 == 0)
        sim.settle()
        assert calls(ann, probe, "count") == list(range(300))
        assert probe.logged("note") == [("note", ann.player.id, n) for n in range(300)]


def test_large_arguments_go_both_ways_up_to_a_limit():
    blob = bytes(range(256)) * 800
    with Sim(latency=0.05, loss=0.2) as sim:
        ann = sim.join("ann")
        ann.player.client.download(blob)
        ann.call(ann.player.id, "upload", blob)
        sim.settle()
        assert script_log(ann, ann.player, "download") == [("download", blob)]
        assert ann.player.logged("upload") == [("upload", ann.player.id, blob)]
        with raises(ValueError, "limit"):
            ann.player.client.download(blob * 2)
        with raises(ValueError, "limit"):
            ann.call(ann.player.id, "upload", blob * 2)


def test_each_audience_hears_its_own_calls():
    with Sim() as sim:
        ann, bob = sim.join("ann"), sim.join("bob", position=(5, 0, 0))
        cyd, far = sim.join("cyd", position=(50, 0, 0)), sim.join("far", position=FAR)
        sim.settle()
        player = ann.player
        player.client.count(1)
        player.otherClients.count(2)
        player.allClients.count(3)
        cyd.player.clientEntity(player.id).count(4)
        player.otherClients.whisper(5)
        for number in range(3):
            player.client.aim(number)
        sim.settle()
        heard = [calls(client, player, "count") for client in (ann, bob, cyd, far)]
        assert heard == [[1, 3], [2, 3], [2, 3, 4], []]
        assert (calls(bob, player, "whisper"), calls(cyd, player, "whisper")) == ([5], [])
        assert calls(ann, player, "aim") == [2]


def test_a_wrong_call_raises_where_it_is_made():
    with Sim() as sim:
        probe = sim.spawn("Probe", ORIGIN)
        assert probe.client is None
        with raises(AttributeError, "shout"):
            probe.allClients.shout()
        with raises(TypeError, "count takes 1"):
            probe.allClients.count()
        with raises(TypeError, "argument 1 of count"):
            probe.allClients.count("one")


def test_the_exposure_rules():
    with Sim() as sim:
        near_probe, far_probe = sim.spawn("Probe", ORIGIN), sim.spawn("Probe", FAR)
        hidden = sim.spawn("Probe", ORIGIN, layers=2)
        ann, bob = sim.join("ann"), sim.join("bob")
        sim.settle()
        allowed = {
            ann.player: ["note", "mine", "wave"],
            near_probe: ["note", "wave"],
            bob.player: ["wave"],
            far_probe: [],
            hidden: [],
        }
        for entity in allowed:
            ann.call(entity.id, "note", 1)
            for method in ("mine", "wave", "cheat"):
                ann.call(entity.id, method)
        sim.settle()
        for entity, methods in allowed.items():
            ran = entity.logged("note", "mine", "wave", "cheat")
            assert [entry[:2] for entry in ran] == [(name, ann.player.id) for name in methods]
        assert sim.stats["calls_refused"] == 20 - 6


def test_F7_a_call_in_flight_to_a_destroyed_entity_is_dropped_and_counted():
    with Sim(latency=0.2) as sim:
        old = sim.spawn("Probe", ORIGIN)
        ann = sim.join("ann")
        sim.settle()
        ann.call(old.id, "note", 1)
        old.destroy()
        new = sim.spawn("Probe", ORIGIN)
        sim.settle()
        assert not new.logged("note") and sim.stats["calls_refused"] == 1


def test_last_calls_and_values_arrive_before_a_leave_or_a_destroy():
    with Sim(**BAD_LINK) as sim:
        ann = sim.join("ann")
        for number in range(10):
            leaver, rocket = sim.spawn("Probe", ORIGIN), sim.spawn("Probe", ORIGIN)
            sim.settle()
            rocket.hp = 0
            for entity in (leaver, rocket):
                entity.allClients.count(number)
            leaver.position = FAR
            rocket.destroy()
            sim.settle()
            for entity, story in ((leaver, ["call"]), (rocket, ["set", "call"])):
                told = [event["event"] for event in ann.events if event["id"] == entity.id]
                assert told == ["enter", *story, "leave"]


def test_a_new_players_first_calls_follow_its_entry():
    with Sim(**BAD_LINK) as sim:
        import Probe

        Probe.Probe.on_spawn = lambda entity: entity.client.count(1)
        ann = sim.join("ann")
        sim.settle()
        story = ["__init__", "onBecomePlayer", "onEnterWorld", "count"]
        assert [entry[0] for entry in script_log(ann, ann.player, *story)] == story
        assert presence(ann, ann.player) == ["enter"]


def test_calls_beyond_the_rate_wait_their_turn_and_hold_nobody_else_up():
    with Sim(settings={"net.calls_per_second": 50}) as sim:
        ann, bob = sim.join("ann"), sim.join("bob")
        for number in range(500):
            ann.call(ann.player.id, "note", number)
        bob.call(bob.player.id, "note", 1)
        sim.run(2)
        assert 100 <= len(ann.player.logged("note")) <= 150 and bob.player.logged("note")
        sim.settle()
        assert [entry[2] for entry in ann.player.logged("note")] == list(range(500))
        assert sim.stats["calls_delayed"] == 450


def test_large_calls_that_waited_behind_small_ones_take_a_tick_each():
    with Sim(settings={"net.calls_per_second": 100}) as sim:
        ann = sim.join("ann")
        for number in range(1000):
            ann.call(ann.player.id, "note", number)
        for _ in range(4):
            ann.call(ann.player.id, "upload", bytes(150_000))
        uploaded = []
        for _ in range(120):
            sim.step()
            uploaded.append(len(ann.player.logged("upload")))
        assert uploaded[uploaded.count(0):][:4] == [1, 2, 3, 4]
