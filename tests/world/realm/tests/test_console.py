"""The console's commands about entities, where those have base parts."""

from cellwright.console import CommandError
from cellwright.testing import raises
from support import create, realm


def three_guilds(sim):
    """The world starts with one."""
    [first] = sim.base.eval("[e.id for e in entities.values() if e.className == 'Guild']")
    return [first, create(sim, "'Guild'"), create(sim, "'Guild'")]


def test_entities_are_listed_once_wherever_their_parts_are():
    with realm() as sim:
        ann = sim.join("ann")
        guilds = three_guilds(sim)
        rows = [(each["id"], each["space"]) for each in sim.console("ent_list").data]
        assert rows == [(ann.id, 1), *((each, 0) for each in guilds)]
        assert [each["id"] for each in sim.console("ent_list guild").data] == guilds
        cut = sim.console("ent_list limit=2")
        assert len(cut.data) == 2 and "4 entities (3 Guild, 1 Hero)" in cut.text


def test_ent_info_shows_each_part():
    with realm() as sim:
        ann = sim.join("ann")
        sim.base.eval(f"setattr(entities[{ann.id}], 'diary', 'dear\\x1b[2J')")
        for word in "ann", ann.id:
            info = sim.console(f"ent_info {word}")
            assert info.data["base"]["diary"] == "dear\x1b[2J" and "\x1b" not in info.text
            assert info.data["properties"]["health"] == ann.player.health
        guild = create(sim, "'Guild', level=7")
        assert sim.console(f"ent_info {guild}").text == f"Guild {guild}\nbase\n  level  7"
        with raises(CommandError):
            sim.console("ent_info 999")


def test_base_entities_are_removed_and_players_are_spared():
    with realm("Account") as sim:
        ann = sim.join("ann")
        guilds = three_guilds(sim)
        assert sim.console(f"ent_remove {guilds[0]}").text == f"removed Guild {guilds[0]}"
        assert sim.console("kill Guild").data == {"removed": 2}
        assert sim.console("kill Account").data == {"removed": 0}
        with raises(CommandError):
            sim.console("ent_remove ann")
        assert sim.base.eval("list(entities)") == [ann.id]
