"""The console's commands, and a world's own."""

import sys
import types

import cellwright
from cellwright import console
from cellwright.console import CommandError, running
from cellwright.testing import raises
from yard import calls, join, near, void, yard

OWN_COMMANDS = '''
from __future__ import annotations
import cellwright
from cellwright import console

@console.command
def heal(player: console.Player, amount: int = 1, *, loudly: bool = False):
    """Heals a player.

    More words."""
    player.health += amount
    return console.Result("healed", [player.health, loudly])

@console.command
async def nap(seconds: float | None = None):
    await cellwright.sleep(seconds)
    return cellwright.time()

@console.command
def kill():
    return 1 / 0
'''


def refusal(sim, line):
    try:
        sim.console(line)
    except CommandError as error:
        return str(error)
    raise AssertionError(f"`{line}` worked")


def ids(sim, line):
    return [each["id"] for each in sim.console(line).data]


def test_listing_and_killing_go_by_type_parent_or_classname():
    with void() as sim:
        ann = join(sim)
        dog, knight = sim.spawn("monster_dog", (90, 0, 0)), sim.spawn("Knight", (95, 0, 0))
        nails, shells = (sim.spawn(f"weapon_{n}", (9, 0, 0)) for n in ("nailgun", "shotgun"))
        assert ids(sim, "ent_list monster") == [dog.id, knight.id]
        assert ids(sim, "ent_list WEAPON_NAILGUN") == [nails.id]
        assert ids(sim, "players") == [ann.player.id]
        short = sim.console("ent_list limit=1")
        assert len(short.data) == 1 and "5 entities (2 Weapon, " in short.text
        assert sim.console("kill Monster").data == {"removed": 2}
        assert sim.console("kill Player").data == {"removed": 0}
        assert "use kick" in refusal(sim, f"ent_remove {ann.player.id}")
        sim.console(f"ent_remove {nails.id}")
        assert set(cellwright.entities.values()) == {ann.player, shells}
        assert refusal(sim, f"ent_info {nails.id}") == f"there is no entity {nails.id}"


def test_a_word_that_is_not_text_is_refused_before_the_command_runs():
    with void() as sim:
        ann = join(sim)
        name = ann.player.loginName
        for start in f"kick {name}", "drain 1", f"account_ban {name}", f"account_create {name}":
            assert refusal(sim, f"{start} a\0b") == "word 3 has a NUL character"
            assert refusal(sim, f"{start} a\udcffb") == "word 3 is not valid Unicode"
        assert ann.player.client


def test_a_large_kill_takes_several_ticks():
    with void() as sim:
        for _ in range(4500):
            sim.spawn("Sign", (0, 0, 0))
        assert sim.console("kill Sign").text == "removed 4,500 entities"
        assert sim.stats["ticks"] >= 2 and not len(cellwright.entities)


def test_info_and_why():
    with void() as sim:
        ann = join(sim, (0, 0, 0))
        barrel = sim.spawn("Barrel", (900, 2, 3), health=7, targetname="a\x1b[2J\nb")
        barrel.note = type("Liar", (), {"__repr__": lambda self: "\x1b[2J\nhealth"})()
        barrel.broken = type("Broken", (), {"__repr__": lambda self: 1 / 0})()
        info = sim.console(f"ent_info {barrel.id}")
        assert info.data["properties"]["health"] == 7 and info.data["position"] == [900, 2, 3]
        assert "\\x1b[2J\\nhealth" in info.text and "ZeroDivisionError" in info.text
        assert "a\\x1b[2J\\nb" in sim.console("ent_list").text
        sim.settle()
        assert sim.console(f"why ann {barrel.id}").text == cellwright.why(ann.player, barrel)


def test_spawn_is_in_front_of_the_player():
    with yard() as sim:
        ann = join(sim)
        ann.player.direction = (0, 0, 0)
        made = cellwright.entities[sim.console("spawn barrel health=9 model=7up").data["id"]]
        assert (made.health, made.model) == (9, "7up")
        assert near(made.position, ann.player.position + (0, 0, 2))
        bob = join(sim, name="bob")
        assert refusal(sim, "spawn Barrel") == "name a player: there are 2"
        assert "did you mean 'bob'" in refusal(sim, "spawn Barrel Bob")
        assert "did you mean 'Barrel'" in refusal(sim, "spawn Barel bob")
        assert "health" in refusal(sim, "spawn Barrel bob health=900")
        made = cellwright.entities[sim.console("spawn Barrel bob").data["id"]]
        assert near(made.position.distTo(bob.player.position), 2)


def test_give():
    with void() as sim:
        ann = join(sim).player
        sim.console("give weapon_nailgun ann")
        sim.console("give amulet ann 3")
        sim.step(3)
        assert (ann.weapon, ann.inventory["nailgun"], ann.inventory["amulet"]) == ("nailgun", 1, 3)
        assert "did not take" in refusal(sim, "give item_health")
        assert "cannot give -1" in refusal(sim, "give amulet ann -1")
        assert list(cellwright.entities.values()) == [ann]


def test_kick_and_drain():
    with void() as sim:
        ann, bob = join(sim), join(sim, name="bob the 2nd")
        sim.console("kick 'bob the 2nd' be nice")
        sim.console("drain 7 Sorry.")
        sim.run(1)
        assert (bob.reason, ann.reason) == ("be nice", "the server is shutting down")
        assert calls(ann, "onMessage") == [
            [f"The server is shutting down in {n} seconds. Sorry."] for n in (7, 5)]


def test_accounts():
    with void() as sim:
        sim.console("account_create ann first-password")
        assert "ann" in refusal(sim, "account_create ann another")
        sim.console("account_reset ann second-password")
        ann = sim.join("ann", password="second-password", scripts=False)
        sim.console("account_ban ann too loud seconds=60")
        sim.run(1)
        assert "too loud" in ann.reason
        sim.console("account_unban ann")
        sim.join("ann", password="second-password", scripts=False)
        sim.console("account_delete ann")
        assert "ann" in refusal(sim, "account_delete ann")
        assert refusal(sim, "account_reset ann") == "PASSWORD is missing"


def test_save_and_load():
    with void(cells=1) as sim:  # a cluster cannot save the default space
        sim.spawn("Barrel", (0, 0, 0), health=7)
        sim.console("save")
        sim.spawn("Barrel", (0, 0, 0), health=8)
        sim.console("load")
        assert [each.health for each in cellwright.entities.values()] == [7]
        space = cellwright.createSpace()
        assert sim.console(f"load quick {space}").data == {"space": space}
        assert [each.spaceID for each in cellwright.entities.values()] == [1, space]
        assert "other" in refusal(sim, "load other")
        assert refusal(sim, "save quick 99") == "there is no space 99"


def test_profile_counts_calls_by_method():
    with void() as sim:
        rock = sim.spawn("Barrel", (0, 0, 0), alwaysActive=True)

        def ponder():
            rock.setThink(ponder, 0.1)

        ponder()
        rows = {row["method"].rpartition(".")[2]: row
                for row in sim.console("profile 2").data["methods"]}
        assert 19 <= rows["ponder"]["calls"] <= 21
        assert 0 < rows["ponder"]["own_seconds"] < rows["ponder"]["total_seconds"]
        assert sys.getprofile() is None


def test_a_worlds_own_commands():
    module = sys.modules["own_commands"] = types.ModuleType("own_commands")
    try:
        exec(OWN_COMMANDS, vars(module))
        with void() as sim:
            join(sim)
            assert sim.console("heal ann 5 loudly=yes") == console.Result("healed", [105, True])
            assert sim.console("help heal").text == (
                "heal PLAYER [AMOUNT] [loudly=VALUE]\n\nHeals a player.\n\nMore words.")
            assert "PLAYER is missing" in refusal(sim, "heal")
            assert refusal(sim, "heal ann much") == "'much' is not a whole number"
            assert "too many words" in refusal(sim, "heal ann 1 2")
            assert refusal(sim, "nap nan") == "'nan' is not a number"
            assert running.complete(["he"]) == ["heal", "help"]
            assert running.complete(["heal", ""]) == ["ann"]
            start = cellwright.time()
            assert sim.console("nap 3").data >= start + 3
            assert "kill failed: ZeroDivisionError" in refusal(sim, "kill")
            assert isinstance(sim.errors.pop(), ZeroDivisionError)
    finally:
        del sys.modules["own_commands"]
    with void() as sim, raises(CommandError):
        sim.console("heal ann")


def test_a_name_that_belongs_to_a_place_or_a_literal_that_overflows_gets_no_traceback():
    with void() as sim:
        name = join(sim).player.loginName
        assert refusal(sim, f"spawn Sign {name} player=1") == "no player is called '1'"
        assert refusal(sim, f"spawn Sign {name} player={name}") == "PLAYER is given twice"
        assert refusal(sim, "spawn Sign class_=Sign") == "CLASS is given twice"
        assert sim.console(f"spawn Sign player={name}").data["type"] == "Sign"
        word = f"{10**400}+1j"
        made = sim.console(f"spawn Sign targetname={word}").data["id"]
        assert cellwright.entities[made].targetname == word
