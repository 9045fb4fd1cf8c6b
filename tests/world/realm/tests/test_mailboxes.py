"""Calls between base, cell and client, and what both roles share."""

import cellwright
from cellwright.testing import raises
from support import ROUGH, base_journal, cell_journal, create, heard, on_base, realm


def test_calls_keep_their_order_in_each_direction():
    with realm(**ROUGH) as sim:
        ann = sim.join("ann", scripts=False)
        base_journal(sim), cell_journal()
        for n in range(20):
            ann.player.base.onBase(n)
            on_base(sim, ann.id, f"(e.cell.onCell({n}), e.client.hear({n}))")
            sim.step(n % 2)
        sim.settle()
        assert base_journal(sim) == [("Hero", "onBase", n) for n in range(20)]
        assert cell_journal() == [("Hero", "onCell", n) for n in range(20)]
        assert heard(ann) == list(range(20))


def test_a_mailbox_names_one_part_wherever_it_is_stored():
    with realm() as sim:
        ann = sim.join("ann", scripts=False)
        hero = ann.player
        hero.papers = {"parts": [hero, hero.base, hero.client]}
        assert hero.papers["parts"] == [hero, hero.base, hero.client]
        assert len({hero, hero.base, hero.client, hero.base.cell, hero.client.base}) == 3
        hero.base.keep(hero.papers)
        sim.step()
        assert on_base(sim, ann.id, "e.notes['parts'] == [e.cell, e, e.client]")
        assert on_base(sim, ann.id, "e.notes['parts'][1] is e")
        on_base(sim, ann.id, "(e.cell.adopt(e), e.notes['parts'][2].hear('stored'))")
        sim.settle()
        assert hero.patron == hero.base and hero.patron != hero and hero.patron.id == hero.id
        hero.patron = hero
        assert hero.patron is hero
        assert heard(ann) == ["stored"]


def test_chains_reach_the_other_parts():
    with realm() as sim:
        ann = sim.join("ann", scripts=False)
        cell_journal()
        ann.player.base.cell.onCell("round")
        ann.player.base.client.hear("about")
        ann.player.base.cell.wave()
        ann.player.base.client.hear(ann.player.base)
        sim.settle()
        assert cell_journal() == [("Hero", "onCell", "round"), ("Hero", "wave", ann.id)]
        assert heard(ann) == ["about", ann.id]
        assert cellwright.globalData["guild"].cell is None
        with raises(AttributeError):
            ann.player.base.onCell
        with raises(TypeError):
            ann.player.base.buy(5)


def test_a_call_to_what_is_gone_is_dropped_and_counted():
    with realm() as sim:
        ann = sim.join("ann", scripts=False)
        base, client = ann.player.base, ann.player.client
        ann.disconnect()
        sim.settle()
        base_journal(sim)
        base.onBase(1), base.cell.onCell(2), client.hear(3), client.cell.onCell(4)
        sim.step()
        assert sim.stats["calls_dropped"] == 4 and base_journal(sim) == []


def test_a_chain_of_calls_makes_32_hops_in_a_tick():
    with realm(cells=1) as sim:  # a cluster carries mail whenever it comes
        hero = sim.join("ann", scripts=False).player
        hero.base.bounce(40)
        sim.step()
        assert hero.health == 24
        sim.step(2)
        assert hero.health == 0


def test_global_data_reaches_the_other_role_and_runs_its_hooks():
    with realm(cells=1) as sim:  # in a cluster every process runs them
        cellwright.globalData["guild"].onBase("hello")
        cellwright.globalData["rate"] = [1, 2]
        sim.base.eval("cellwright.globalData.update(day=3)")
        sim.step()
        assert base_journal(sim) == [("Guild", "onBase", "hello"), ("set", "rate", [1, 2])]
        del cellwright.globalData["day"]
        sim.base.eval("cellwright.globalData.pop('rate')")
        sim.step()
        assert cell_journal() == [("set", "day", 3), ("del", "rate")]
        assert base_journal(sim) == [("del", "day")]
        with raises(TypeError):
            cellwright.globalData["code"] = print
        assert list(cellwright.globalData) == ["guild"]


def test_both_roles_agree_after_writing_one_key_at_once():
    with realm() as sim:
        cellwright.globalData["a"] = "cell"
        sim.base.eval("cellwright.globalData.update(a='base', b='base')")
        cellwright.globalData["b"] = "cell"
        sim.step()
        theirs = sim.base.eval("[cellwright.globalData[key] for key in 'ab']")
        assert [cellwright.globalData[key] for key in "ab"] == theirs


def test_find_player_on_both_roles():
    with realm() as sim:
        ann = sim.join("ann", scripts=False)
        assert cellwright.findPlayer("ann") is ann.player and not cellwright.findPlayer("bob")
        assert on_base(sim, ann.id, "cellwright.findPlayer('ann') is e")
        ann.disconnect()
        sim.settle()
        assert sim.base.eval("cellwright.findPlayer('ann')") is None


def test_the_base_finds_a_player_that_has_no_base_part():
    with realm("Tourist") as sim:
        ann = sim.join("ann", scripts=False)
        sim.base.eval("cellwright.findPlayer('ann').client.hear('found')")
        sim.settle()
        assert heard(ann) == ["found"] and ann.player.base is None
        ann.disconnect()
        sim.settle()
        assert sim.base.eval("cellwright.findPlayer('ann')") is None


def test_a_channel_follows_a_client_from_account_to_hero():
    with realm("Account", **ROUGH) as sim:
        ann, bob = sim.join("ann", scripts=False), sim.join("bob", scripts=False)
        on_base(sim, ann.id, "cellwright.channel('party').join(e)")
        sim.base.eval("cellwright.channel('party').clients.hear('before')")
        sim.base.eval("cellwright.channel('everyone').clients.hear('all')")
        sim.settle()
        ann.call(ann.id, "play")
        sim.settle()
        assert cellwright.channel("party").members == [ann.player]
        sim.base.eval("cellwright.channel('party').clients.hear('after')")
        sim.base.eval("cellwright.channel('space:1').clients.hear('here')")
        sim.settle()
        assert heard(ann) == ["before", "all", "chosen", "welcome", "after", "here"]
        assert heard(bob) == ["all"]


def test_teleporting_to_a_mailbox():
    with realm() as sim:
        hero, keep = sim.join("ann", scripts=False).player, create(sim, "'Keep'")
        on_base(sim, keep, "e.createCellEntityInNewSpace()")
        sim.step()
        hero.teleport(cellwright.entities[keep].base, (0, 0, 0))
        assert hero.spaceID == cellwright.entities[keep].spaceID != 1
