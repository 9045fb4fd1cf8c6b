"""Reaching players beyond the area of interest, in a world with no base."""

import cellwright
from cellwright.testing import Sim, raises


def heard(client):
    return [each["value"][0] for each in client.events if each["event"] == "call"]


def test_a_channel_reaches_its_members_a_space_or_everyone():
    with Sim(loss=0.3, reorder=0.3, latency=0.05) as sim:
        ann, bob, eve = (sim.join(name, (9000 * n, 0, 0)) for n, name in enumerate(["a", "b", "e"]))
        party, space = cellwright.channel("party"), cellwright.createSpace()
        for member in (ann, bob, eve, ann):
            party.join(member.player)
        party.leave(ann.player)
        eve.player.teleport(space, (0, 0, 0))
        party.clients.count(1)
        cellwright.channel(f"space:{space}").clients.count(2)
        cellwright.channel("everyone").clients.count(3)
        sim.settle()
        assert [heard(each) for each in (ann, bob, eve)] == [[3], [1, 3], [1, 2, 3]]
        bob.disconnect()
        sim.settle()
        assert party.members == [eve.player]
        assert cellwright.findPlayer("e") is eve.player and cellwright.findPlayer("b") is None


def test_a_channel_refuses_what_makes_no_sense():
    with Sim() as sim:
        for name in ("", "x" * 257, "space:one"):
            with raises(ValueError):
                cellwright.channel(name)
        with raises(ValueError):
            cellwright.channel("everyone").join(sim.join("ann").player)
        with raises(AttributeError):
            cellwright.channel("everyone").clients.nonsense()
        with raises(RuntimeError, "no base scripts"):
            sim.base.eval("1")


def test_global_data_starts_empty_in_each_world():
    for _ in range(2):
        with Sim() as sim:
            assert not cellwright.globalData
            cellwright.globalData["anything"] = print if sim.cells == 1 else "that can be sent"
