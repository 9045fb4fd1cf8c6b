import cellwright
from cellwright.testing import Sim, raises
from marches import BAD_LINKS, EAST, FAR_EAST, WEST, cluster, logged, on_cell_of, scouts


def counts(client):
    return [each["value"][0] for each in client.events if each.get("name") == "count"]


def test_calls_reach_a_ghost_and_one_that_is_out_of_reach():
    for place in (EAST, FAR_EAST):
        with cluster() as sim:
            west, there = scouts(sim, WEST, place)
            packer = sim.spawn("Packer", place)
            ann = sim.join("ann", place)
            player = ann.player
            sim.settle()

            def call():
                there.tell(west, [1.5, {"a": b"b"}], colour="red")
                there.note(0, 5)
                there.allClients.count(1)
                player.client.count(2)
                there.damage(30)
                there.later(0.5, there.ring, "later")
                there.teleport(None, (place[0], 0, 30))
                packer.lamp.light()

            there.health = 100
            on_cell_of(sim, west, call)
            sim.run(1)
            assert there.log[:2] == [
                ("tell", west, [1.5, {"a": b"b"}], ("colour", "red")), ("note", 5)
            ]
            assert sorted(counts(ann)) == [1, 2] and len(logged(there, "ring")) == 1
            assert (there.health, there.position.z, packer.lamp.lit) == (70, 30, 1)
            on_cell_of(sim, west, there.destroy)
            assert there.isDestroyed


def test_what_a_call_mentions_can_be_read_where_it_arrives():
    with cluster() as sim:
        west, east = scouts(sim, WEST, EAST)
        seen = []
        type(east).onUse = lambda self, other: seen.append(other.position.x)

        def call():
            east.use(cellwright.spawn("Scout", (-900, 0, 0)))

        on_cell_of(sim, west, call)
        assert seen == [-900]


def test_an_argument_that_cannot_travel_is_refused():
    with cluster() as sim:
        west, east = scouts(sim, WEST, EAST)
        with raises(TypeError):
            on_cell_of(sim, west, lambda: east.tell(lambda: 0))
        with raises(cellwright.RangeError):
            on_cell_of(sim, west, lambda: east.tell(bytes(2 << 20)))
        assert east.log == []


def test_results_are_awaited_in_the_same_way_on_one_cell_and_on_four():
    for cells in (1, 4):
        with Sim(cells=cells) as sim:
            west, east = scouts(sim, WEST, EAST)

            async def converse():
                return (
                    await cellwright.ask(east.hurt, 10),
                    await cellwright.ask(east.divide, 1, b=4),
                    await east.ponder(0.3),
                )

            task = on_cell_of(sim, west, lambda: cellwright.startTask(converse(), west))
            sim.run(1)
            assert task.result() == (90, 0.25, 90)


def test_a_declared_result_and_an_exception_come_back_from_a_ghost():
    with cluster() as sim:
        west, east = scouts(sim, WEST, EAST)
        left, failed = on_cell_of(
            sim, west, lambda: (east.hurt(1), cellwright.ask(east.divide, 1, 0))
        )
        assert left.result() == 99 and isinstance(failed.exception(), cellwright.RemoteError)
        assert isinstance(sim.errors.pop(), ZeroDivisionError)


def test_F32_calls_and_a_destroy_chase_an_entity_and_take_effect_once_in_order():
    for seed in range(6):
        with cluster(seed=seed) as sim:
            west, runner = scouts(sim, WEST, EAST)
            sim.cluster.set_links(**BAD_LINKS)
            sent = []

            def send():
                for _ in range(2):
                    sent.append((len(sent),))
                    runner.tell(*sent[-1])
                x, z = [(-30, 30), (30, -30), (900, 30), (-30, -30)][len(sent) // 6 % 4]
                if len(sent) < 120:
                    runner.teleport(None, (x, 0, z))
                    west.later(0, send)
                else:
                    runner.destroy()

            west.later(0, send)
            sim.run(8)
            sim.settle()
            assert logged(runner, "tell") == sent and len(logged(runner, "entered")) >= 4
            assert runner.log[-1] == ("destroyed",) and len(logged(runner, "destroyed")) == 1


def test_F32_a_logout_follows_a_player_who_is_crossing():
    for delay in range(4):
        with cluster(seed=delay) as sim:
            ann = sim.join("ann", WEST, scripts=False)
            player = ann.player
            sim.cluster.set_links(latency=0.12)
            player.position = EAST
            sim.step(delay)
            ann.disconnect()
            sim.run(3)
            assert [name for name, *_ in player.log if name != "entered"] == ["logout", "destroyed"]


def test_F33_a_clients_numbered_calls_run_once_each_while_it_crosses_back_and_forth():
    for seed in range(4):
        with cluster(seed=seed, latency=0.05, jitter=0.03, loss=0.2) as sim:
            (post,) = scouts(sim, EAST)
            ann = sim.join("ann", WEST, scripts=False)
            sim.settle()
            sim.cluster.set_links(**BAD_LINKS)
            for number in range(100):
                if number % 5 == 0:
                    ann.player.teleport(None, (WEST, EAST)[number // 5 % 2])
                ann.call(ann.player.id, "note", number)
                ann.call(post.id, "note", number)
                ann.player.client.count(number)
                sim.step()
            sim.settle()
            assert logged(ann.player, "note") == [(number,) for number in range(100)]
            assert sorted(logged(post, "note")) == [(number,) for number in range(100)]
            assert sorted(counts(ann)) == list(range(100))
            assert len(logged(ann.player, "entered")) >= 8


def test_hiding_and_listing_work_across_cells():
    with cluster() as sim:
        east, far = scouts(sim, EAST, FAR_EAST)
        ann = sim.join("ann", WEST, scripts=False)
        player = ann.player
        on_cell_of(sim, east, lambda: east.hideFrom(player))
        on_cell_of(sim, player, lambda: player.addToManualAoI(far))
        sim.settle()
        assert set(ann.active) == {ann.player.id, far.id}
        for space, place in ((1, FAR_EAST), (cellwright.createSpace(), EAST), (1, EAST)):
            east.teleport(space, place)
            sim.run(6)
        assert set(ann.active) == {ann.player.id, far.id}


def test_a_teleport_to_one_who_is_out_of_reach():
    with cluster() as sim:
        west, far = scouts(sim, WEST, FAR_EAST)
        on_cell_of(sim, west, lambda: west.teleport(far, (905, 0, 20)))
        sim.settle()
        assert sim.cluster.owner_of(west) == sim.cluster.owner_of(far)


def test_calls_are_still_forwarded_after_a_reload():
    with cluster() as sim:
        west, east = scouts(sim, WEST, EAST)
        sim.reload()
        sim.settle()
        on_cell_of(sim, west, lambda: (east.hurt(1), east.tell("again")))
        assert east.hp == 99 and logged(east, "tell") == [("again",)]
