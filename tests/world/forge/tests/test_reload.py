import contextlib
import gc
import os
import sys
from pathlib import Path

import cellwright
import rules
from cellwright import ReloadError
from cellwright.testing import Sim, raises

WORLD = Path(__file__).resolve().parents[1]
ANVIL, TOOL, RULES = "entities/cell/Anvil.py", "entities/cell/Tool.py", "entities/common/rules.py"
GUILD = "entities/base/Guild.py"
assert os.environ.get("FORGE_IS_A_COPY"), "these tests edit their world: run live.reload"

_originals = {}


def write(name, text):
    path = WORLD / name
    _originals.setdefault(path, path.read_text() if path.exists() else None)
    path.write_text(text)


def edit(name, old, new):
    text = (WORLD / name).read_text()
    assert old in text
    write(name, text.replace(old, new))


def append(name, text):
    write(name, (WORLD / name).read_text() + text)


@contextlib.contextmanager
def forge(**settings):
    try:
        with Sim(settings=settings) as sim:
            yield sim, sim.spawn("Anvil", (0, 0, 0))
    finally:
        while _originals:
            path, text = _originals.popitem()
            path.unlink() if text is None else path.write_text(text)


def test_F23_a_syntax_error_keeps_the_old_code_and_its_mending_takes_effect():
    with forge() as (sim, anvil):
        anvil.addTimer(1, 1)
        sim.run(1)
        edit(RULES, "STEP = 1", "STEP = 10")
        edit(ANVIL, "def strike(self):", "def strike(self:")
        with raises(ReloadError, "entities/cell/Anvil.py:17: error: SyntaxError"):
            sim.reload()
        sim.run(1)
        assert (anvil.heat, rules.STEP, anvil.sound()) == (2, 1, "old tool, old greeting")
        assert type(sim.spawn("Anvil", (0, 0, 0))) is type(anvil) is sys.modules["Anvil"].Anvil
        edit(ANVIL, "def strike(self:", "def strike(self):")
        sim.reload()
        sim.run(1)
        assert anvil.heat == 12


def test_F24_existing_loaded_and_new_entities_all_run_the_new_code():
    with forge() as (sim, anvil):
        ann, bob = sim.join("ann", scripts=False), sim.join("bob", scripts=False)
        ann.call(ann.player.id, "train")
        sim.settle()
        edit("entities/cell/Smith.py", "+= 1", "+= 100")
        sim.reload()
        ann.disconnect()
        sim.run(2)
        clients = sim.join("ann", scripts=False), bob, sim.join("cat", scripts=False)
        for client in clients:
            client.call(client.player.id, "train")
        sim.settle()
        assert [each.active[each.player.id]["skill"] for each in clients] == [101, 100, 100]


def test_a_change_to_a_base_class_or_an_imported_name_reaches_unchanged_modules():
    with forge() as (sim, anvil):
        edit(TOOL, "old tool", "new tool")
        edit(RULES, "old greeting", "new greeting")
        sim.reload()
        assert anvil.sound() == "new tool, new greeting"
        assert isinstance(anvil, sys.modules["Tool"].Tool)


def test_stored_methods_thinkers_and_delayed_calls_run_the_new_code_reload_after_reload():
    with forge() as (sim, anvil):
        anvil.state, anvil.greet = anvil.strike, rules.greet
        anvil.setThink(anvil.strike, 1)
        anvil.later(1, anvil.strike)
        edit(ANVIL, '"old strike"', '"middle strike"')
        sim.reload()
        edit(ANVIL, '"middle strike"', "super().sound()")
        edit(RULES, "def greet():", "def greet(whom='you'):\n    return whom\n")
        sim.reload()
        anvil.state()
        sim.run(1)
        assert anvil.log == ["old tool"] * 3
        assert anvil.state == anvil.strike and anvil.greet is rules.greet
        assert anvil.greet() == "you"


def test_objects_enums_and_classes_that_scripts_hold_follow():
    with forge() as (sim, anvil):
        anvil.book, anvil.metal = rules.Ledger(), rules.Metal.GOLD
        anvil.stock = {rules.Metal.IRON: [((rules.Metal.GOLD,), rules.Ledger)], "s": {anvil.metal}}
        edit(RULES, "old ledger", "new ledger")
        edit(RULES, "    GOLD = 2", "    TIN = 2\n    GOLD = 3")
        sim.reload()
        gold = rules.Metal.GOLD
        assert anvil.book.title() == "new ledger" and isinstance(anvil.book, rules.Ledger)
        assert anvil.metal is gold and gold.value == 3
        assert anvil.stock == {rules.Metal.IRON: [((gold,), rules.Ledger)], "s": {gold}}


def test_a_variable_keeps_its_value_unless_its_starting_value_changed():
    with forge() as (sim, anvil):
        append(RULES, "\nimport random\ndice = random.Random()\nspare = random.Random()\n")
        append(RULES, "__keep__ = ('dice',)\n")
        sim.reload()
        anvil.strike()
        rules.ledger.lines.append("sold")
        rules.prices["iron"] = 4
        dice, spare = rules.dice, rules.spare
        edit(RULES, '{"iron": 3}', '{"iron": 5}')
        append(TOOL, "\nfrom rules import anvils\n")
        sim.reload()
        assert (rules.strikes, rules.ledger.lines, rules.prices) == (1, ["sold"], {"iron": 5})
        assert rules.dice is dice and rules.spare is not spare
        other = sim.spawn("Anvil", (0, 0, 0))
        assert list(rules.anvils.values()) == [anvil, other] and anvil.made == 2
        assert sys.modules["Tool"].anvils is rules.anvils


def test_handlers_come_and_go():
    with forge() as (sim, anvil):
        ann = sim.join("ann", (0, 0, 0), scripts=False)
        anvil.physics.mins, anvil.physics.maxs = (-1, -1, -1), (1, 1, 1)
        anvil.physics.solid = "trigger"
        anvil.addTimer(0.1, 0.1)
        sim.run(1)
        heat = anvil.heat
        edit(ANVIL, "def onTimer", "def unused")
        append(TOOL, "\n    def onTick(self, dt):\n        self.log.append('tick')\n")
        append(TOOL, "\n    def onTouch(self, other):\n        self.log.append(other)\n")
        append("entities/cell/Smith.py", "\n    def onLeftAoI(self, e):\n        self.left = e\n")
        write("entities/cell/main.py", "def onLogin(name, data):\n    return 'shut'\n")
        sim.reload()
        sim.step()
        assert (anvil.log, anvil.heat) == (["tick", ann.player], heat)
        with raises(RuntimeError, "shut"):
            sim.join("bob", scripts=False)
        anvil.position = (5000, 0, 0)
        sim.step()
        assert ann.player.left is anvil
        edit(TOOL, "def onTick", "def unused")
        sim.reload()
        anvil.log.clear()
        sim.step()
        assert anvil.log == []


def test_stock_classes_go_on_through_a_reload():
    with forge() as (sim, _):
        gate, knight = sim.spawn("Gate", (9, 0, 0)), sim.spawn("Knight", (1.5, 0, 30))
        dog = sim.spawn("Dog", (0, 0, 30), health=1000)
        knight.alwaysActive = True
        sim.step()
        knight.hunt(dog)
        gate.use()
        sim.step()
        assert gate.lastHeard == "old opening"
        edit("entities/cell/Gate.py", "old", "new")
        sim.reload()
        sim.run(10)
        assert gate.lastHeard == "new closed" and dog.health < 950
        assert isinstance(gate, sys.modules["stock.Door"].Door)


def test_both_roles_reload_or_neither():
    with forge() as (sim, anvil):
        sim.run(1)
        edit(TOOL, "old tool", "new tool")
        edit(GUILD, "+= 1", "+= 10")
        append(GUILD, "\n1 / 0\n")
        with raises(ReloadError, "entities/base/Guild.py:11: error: ZeroDivisionError"):
            sim.reload()
        edit(GUILD, "1 / 0", "")
        edit(ANVIL, "class Anvil", "class Hammer")
        with raises(ReloadError, "there is no class Anvil"):
            sim.reload()
        sim.run(1)
        dues = "__import__('main').guild.dues"
        assert (sim.base.eval(dues), anvil.sound()[:3]) == (2, "old")
        edit(ANVIL, "class Hammer", "class Anvil")
        sim.base.eval("cellwright.reload() and None")
        sim.run(1)
        assert (sim.base.eval(dues), anvil.sound()[:3]) == (12, "new")


def test_global_data_that_is_stored_on_import_is_only_a_starting_value():
    with forge() as (sim, _):
        cellwright.globalData["tax"] = 5
        append(GUILD, "\ncellwright.globalData.update(tax=0, toll=1)\n")
        sim.step()
        sim.reload()
        sim.step(2)
        assert dict(cellwright.globalData) == {"tax": 5, "toll": 1}
        assert sim.base.eval("dict(cellwright.globalData)") == {"tax": 5, "toll": 1}


def test_a_save_made_before_a_reload_keeps_its_mailboxes_and_runs_the_new_code():
    with forge() as (sim, anvil):
        sim.base.eval("cellwright.globalData.update(guild=__import__('main').guild)")
        sim.step(2)
        guild = anvil.guild = cellwright.globalData["guild"]
        anvil.addTimer(1, 0, [guild])
        cellwright.saveSpace("slot")
        edit(ANVIL, "self.heat += STEP", "self.log.append(userData)")
        sim.reload()
        cellwright.loadSpace("slot")
        sim.run(2)
        (loaded,) = cellwright.find(type="Anvil")
        assert anvil.isDestroyed and (loaded.guild, loaded.log) == (guild, [[guild]])


def test_a_script_asks_for_a_reload_and_hears_of_it():
    with forge() as (sim, anvil):
        append(TOOL, "\n    def onReload(self):\n        self.log.append('told')\n        1 / 0\n")
        write("entities/cell/main.py", "import rules\ndef onReload():\n    rules.strikes = 7\n")
        other = sim.spawn("Anvil", (0, 0, 0))
        done = cellwright.reload()
        assert not done.done()
        sim.step()
        assert (done.result(), anvil.log, other.log, rules.strikes) == (True, ["told"], ["told"], 7)
        assert [type(each) for each in sim.errors] == [ZeroDivisionError] * 2
        sim.errors.clear()


def test_changed_definitions_are_refused_and_a_comment_is_not():
    with forge() as (sim, _):
        edit("defs/Anvil.def", "<Properties>", "<!-- Hot. -->\n    <Properties>")
        sim.reload()
        for name, old, new, text in (
            ("defs/Anvil.def", "INT32", "INT64", "Anvil.def:4: error: the definition of the prop"),
            ("defs/Guild.def", "</Flags>", "</Flags> <Default> 2 </Default>", "property dues"),
            ("defs/Smith.def", "<Exposed/>", "", "method train has changed"),
            ("defs/entities.xml", "<Gate/>", "", "list of types"),
            ("defs/Gate.def", "</root>", "</rot>", "Gate.def:3"),
        ):
            before = (WORLD / name).read_text()
            edit(name, old, new)
            for wanted in (text, "restart the server"):
                with raises(ReloadError, wanted):
                    sim.reload()
            write(name, before)


def test_code_that_spawns_exits_or_changes_its_slots_is_refused():
    with forge() as (sim, anvil):
        for extra, text in (
            ("cellwright.spawn('Anvil', (0, 0, 0))", "Tool.py:9: error: RuntimeError: no world"),
            ("raise SystemExit", "Tool.py:9: error: SystemExit"),
            ("    __slots__ = ('grip',)", "the __slots__ of Anvil have changed"),
        ):
            before = (WORLD / TOOL).read_text()
            append(TOOL, extra)
            with raises(ReloadError, text):
                sim.reload()
            write(TOOL, before)
        assert len(cellwright.entities) == 1 and anvil.sound() == "old tool, old greeting"


def test_a_module_that_only_a_function_imports_is_reloaded_too():
    with forge() as (sim, _):
        write("entities/common/rare.py", "seen = []\nWORD = 'old'\n")
        import rare

        rare.seen.append(1)
        edit("entities/common/rare.py", "'old'", "'new")
        with raises(ReloadError, "rare.py:2"):
            sim.reload()
        edit("entities/common/rare.py", "'new", "'new'")
        sim.reload()
        assert (rare.WORD, rare.seen) == ("new", [1])


def test_memory_stays_flat_over_many_reloads():
    def sizes():
        gc.collect()
        in_base = sim.base.eval("len(__import__('gc').get_objects())")
        return len(gc.get_objects()), in_base, sys.getallocatedblocks()

    with forge() as (sim, anvil):
        anvil.state, anvil.metal = anvil.strike, rules.Metal.IRON
        sim.spawn("Knight", (0, 0, 0))
        sim.spawn("Gate", (9, 0, 0)).use()
        for round in range(15):
            if round == 5:
                before = sizes()
            append(GUILD, "(")
            with raises(ReloadError):
                sim.reload()
            write(GUILD, _originals[WORLD / GUILD])
            sim.reload()
            sim.step()
        growth = [now - then for now, then in zip(sizes(), before)]
        assert growth[0] < 20 and growth[1] < 20 and growth[2] < 500, growth
