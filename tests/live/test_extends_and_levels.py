"""Extending stock, levels in a world, and the .fgd, through the real program."""

import json
import re
import shutil

from harness import PROGRAM, ROOT, LiveTest

PLACING = ROOT / "tests/world/placing"
EXTENDS = {"world.toml": 'extends = "stock"'}
PLAIN = "import cellwright\nclass {}(cellwright.Entity):\n    {}\n"
# A world's own copy of stock is used if it has one, so these tests do not depend on the real one.
SMALL_STOCK = {
    **EXTENDS,
    "defs/stock/entities.xml": "<root><Player/><Door/><Hatch/></root>",
    "defs/stock/Player.def": "<root><Volatile><position/></Volatile></root>",
    "defs/stock/Door.def": """<root><Classnames> func_door func_gate </Classnames><Properties>
        <speed><Type>FLOAT32</Type><Flags>ALL_CLIENTS</Flags></speed></Properties></root>""",
    "defs/stock/Hatch.def": "<root><Parent> Door </Parent></root>",
    "entities/stock/cell/Door.py": PLAIN.format("Door", "def who(self): return 'stock'"),
    "entities/stock/client/Door.py": PLAIN.format("Door", "side = 'client'"),
}


def child_of(parent, more=""):
    return f"<root><Parent> {parent} </Parent>{more}</root>"


class Extending(LiveTest):
    def run_in_sims(self, files, body):
        """Twice, since each Sim must import the stock scripts anew."""
        lines = "".join(f"            {line.strip()}\n" for line in body.strip().splitlines())
        test = ("import cellwright\nfrom cellwright.testing import Sim\ndef test_it():\n"
                "    for _ in range(2):\n        with Sim() as sim:\n"
                "            make = lambda name: sim.spawn(name, (0, 0, 0))\n" + lines)
        world = self.write({**SMALL_STOCK, **files, "tests/test_it.py": test})
        self.assertIn("1 passed", self.cellwright("test", world).stdout)

    def types(self, *arguments, **options):
        found = json.loads(self.cellwright("check", "--json", *arguments, **options).stdout)
        return {each["name"]: each for each in found["types"]}

    def test_children_get_their_stock_parents_scripts_however_they_are_written(self):
        self.run_in_sims({
            "defs/entities.xml": "<root><Bare/><Plain/><Dotted/><Short/></root>",
            "defs/Bare.def": child_of("Door"),
            "defs/Plain.def": child_of("func_door"),
            "defs/Dotted.def": child_of("stock/Door"),
            "defs/Short.def": child_of("Hatch"),
            "entities/cell/Plain.py": PLAIN.format(
                "Plain", "def who(self): return 'plain ' + super().who()"),
            "entities/cell/Dotted.py": "from stock.Door import Door\nclass Dotted(Door): pass",
            "entities/cell/Short.py": "from Door import Door\nclass Short(Door): pass",
        }, """
            from stock.Door import Door
            assert not hasattr(Door, "mark")
            Door.mark = True
            made = [make(name) for name in ("Bare", "Plain", "Dotted", "Short")]
            assert all(isinstance(each, Door) and each.speed == 0 for each in made)
            assert made[1].who() == "plain stock"
            ann = sim.join("ann")
            sim.settle()
            assert ann.player.className == "Player"
            assert ann.eval(f"cellwright.entities[{made[1].id}].side") == "client"
        """)

    def test_a_type_that_takes_a_stock_name_takes_its_classnames(self):
        for definition in {}, {"defs/Door.def": child_of("stock/Door")}, {
                "defs/Door.def": child_of("Door")}:
            self.run_in_sims({
                **definition,
                "defs/entities.xml": "<root><Door/></root>",
                "entities/cell/Door.py": PLAIN.format("Door", "def who(self): return 'own'"),
            }, """
                assert (make("func_gate").who(), make("Hatch").who()) == ("own", "stock")
                assert make("Door").speed == 0
            """)

    def test_a_worlds_classnames_win_over_stocks(self):
        self.run_in_sims({
            "defs/entities.xml": "<root><func_door/><Gate/></root>",
            "defs/func_door.def": child_of("func_door"),
            "defs/Gate.def": child_of("Door"),
            "entities/cell/Gate.py": PLAIN.format("Gate", "classnames = ('func_gate',)"),
        }, """
            assert make("func_door").className == "func_door"
            assert make("func_gate").className == "Gate"
            assert make("func_door").who() == "stock"
        """)

    def test_a_world_that_is_one_file_has_the_installed_stock(self):
        for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-32":
            text = "# café\r\n'extends'='stock' # yes\r\n[interest]\r\n"
            self.assertIn("Player", self.types(self.write({"world.toml": text.encode(encoding)})))
        prefix = self.folder / "prefix"
        shutil.copytree(PROGRAM.parent / "share", prefix / "share")
        (prefix / "bin").mkdir()
        (prefix / "share/cellwright/defs/stock/entities.xml").write_text("<root><Player/></root>")
        program = shutil.copy(PROGRAM, prefix / "bin")
        self.assertEqual(list(self.types("world", "--defs-only", program=program)), ["Player"])

    def test_a_level_alone_is_told_of_stock(self):
        world = self.write({"world.toml": 'level = "hall.map"'})
        self.assertIn('put extends = "stock"', self.cellwright("check", world, status=1).stderr)

    def test_set_overrides_extends(self):
        world = self.write({"defs/entities.xml": "<root/>"})
        self.assertIn("Player", self.types(world, "--set", "extends=stock"))
        self.write(EXTENDS)
        self.assertEqual(self.types(world, "--set", "extends="), {})

    def test_a_stock_base_class_without_its_definition_gets_a_warning(self):
        world = self.write({
            **SMALL_STOCK, "defs/entities.xml": "<root><A/></root>", "defs/A.def": "<root/>",
            "entities/cell/A.py": "from stock.Door import Door\nclass A(Door): pass"})
        self.assertIn("A.def needs <Parent> stock/Door", self.cellwright("check", world).stderr)

    def test_each_mistake_has_its_place_and_cause(self):
        two = {"defs/entities.xml": "<root><A/><B/></root>", "defs/A.def": "<root/>"}
        claim = "<root><Classnames> thing </Classnames></root>"
        for number, (files, expected) in enumerate([
            ({"world.toml": '\nextends = "stok"'.encode()}, 'world.toml:2: error: extends must be'),
            ({**two, "defs/B.def": child_of("stock/Dor")}, "B.def:1: error: the type Dor has no"),
            ({**two, "defs/A.def": claim, "defs/B.def": claim}, "thing already means the type A"),
            ({**two, "defs/B.def": claim, "entities/cell/A.py": PLAIN.format(
                "A", "classnames = ['thing']")}, "A.py:2: error: the classname thing already"),
            ({**two, "defs/B.def": "<root/>", "entities/client/A.py": PLAIN.format(
                "A", "classnames = ('fx',)")}, "list the classname in <Classnames> in A.def"),
            ({**two, "defs/B.def": "<root/>", "entities/cell/A.py": PLAIN.format(
                "A", "classnames = 3")}, "must be a tuple of strings"),
        ]):
            world = self.write({**SMALL_STOCK, **files}, under=f"world{number}")
            self.assertIn(expected, self.cellwright("check", world, status=1).stderr)


class Levels(LiveTest):
    def test_check_lists_a_levels_problems(self):
        level = self.write({"bad.ent": """
            { "classname" "worldspawn" }
            { "classname" "Crate" "count" "lots" "tint" "1 2" }
            { "classname" "Pad" "client_only" "1" }
            { "classname" "light" } { "classname" "light" } { "classname" "fog" }
        """}) / "bad.ent"
        log = self.cellwright("check", PLACING, "--set", f"level={level}", "--set", "game=").stderr
        for expected in [
            "bad.ent:2: warning: Crate: the key count = 'lots' is ignored: it is not a number",
            "bad.ent:2: warning: Crate: the key tint = '1 2' is ignored: it is not 3 numbers",
            "bad.ent:3: warning: Pad is client_only, but no client can create it",
            "bad.ent: warning: no type for 3 entities: light (2), fog (1)",
            "the game is guessed to be quake",
        ]:
            self.assertEqual(log.count(expected), 1, log)

    def test_a_broken_level_stops_check_and_serve_but_not_defs_only(self):
        level = self.write({"cut.map": '{\n"classname" "worldspawn"\n{\n( 0 0'}) / "cut.map"
        setting = "--set", f"level={level}"
        checked = self.cellwright("check", PLACING, *setting, status=1)
        self.assertIn("cut.map:4: error", checked.stderr)
        self.cellwright("check", PLACING, *setting, "--defs-only")
        served = self.cellwright("serve", PLACING, *setting, "--listen", "127.0.0.1:0", "--data",
                                 "data", status=1)
        self.assertIn("cut.map:4: error", served.stderr)

    def test_a_link_out_of_the_world_is_no_instance(self):
        world = self.write({**SMALL_STOCK, "tests/test_it.py": """
            import cellwright
            from cellwright.testing import Sim
            def test_it():
                with Sim():
                    cellwright.createSpace("hall.map")
        """})
        (world / "hall.map").symlink_to(PLACING / "levels/hall.map")
        self.assertIn("escapes the world's folder", self.cellwright("test", world, status=1).stdout)

    def test_a_level_and_two_settings_make_a_world_that_clients_join(self):
        world = self.write({"world.toml": 'extends = "stock"\nlevel = "hall.map"',
                            "hall.map": (PLACING / "levels/hall.map").read_bytes()})
        server = self.start("serve", world, "--listen", "127.0.0.1:0", "--data", "data", "--json")
        connect = "--connect", server.read_json()["game"], "--json", "--seconds", "1.5"
        self.assertIn('"type": "Player"', self.cellwright("client", world, *connect).stdout)
        bots = self.cellwright("bots", world, "--count", "2", "--no-scripts", *connect)
        self.assertEqual(json.loads(bots.stdout)["connected"], 2)
        self.assertEqual(server.stop(), 0)
        self.assertIn("the game is guessed to be quake", server.stderr)
        self.assertNotIn("error", server.stderr)


TEXT = r'"[^"\\\n]*"'
CHOICES = rf"\s*=\s*\[(?:\s*\d+ : {TEXT}(?: : [01])?)+\s*\]"
KEY = (rf"\s*\w+\((?:flags\){CHOICES}|choices\) : {TEXT} : \d+{CHOICES}"
       rf"|integer\) : {TEXT} : -?\d+ : {TEXT}"
       rf"|(?:float|string|target_source|target_destination)\)(?: : {TEXT}){{2,3}})")
CLASS = re.compile(rf"\s*@(Base|Point|Solid)Class((?: (?:base|size|color)\([-\w., ]+\))*)"
                   rf" = ([\w.-]+)(?: : {TEXT})?\s*\[((?:{KEY})*)\s*\]")


class Fgd(LiveTest):
    def generate(self, world):
        """{classname: (kind, options, keys)}. Every byte must fit the format's grammar."""
        path = self.cellwright("generate", "fgd", world, "--out", "out/deep").stdout.strip()
        text = re.sub(r"(?m)^//.*", "", (self.folder / path).read_text())
        self.assertEqual(CLASS.sub("", text).strip(), "")
        found = CLASS.findall(text)
        for _, _, name, keys in found:
            names = re.findall(r"(?m)^ +(\w+)\(", keys.lower())
            self.assertEqual(len(names), len(set(names)), name)
        return {name: (kind, options, keys) for kind, options, name, keys in found}

    def test_a_worlds_own_classes(self):
        classes = self.generate(PLACING)
        self.assertEqual({name: kind for name, (kind, _, _) in classes.items()}, {
            "CellwrightTargets": "Base", "worldspawn": "Solid", "info_player_start": "Point",
            "misc_crate": "Point", "fx_spark": "Point", "func_slab": "Solid",
            "trigger_pad": "Solid"})
        for line in 'count(integer) : "count" : 5 :', 'weight(float) : "weight" : "2" :':
            self.assertIn(line, classes["misc_crate"][2])

    def test_hints_are_inherited_and_text_stays_text(self):
        classes = self.generate(self.write({
            **SMALL_STOCK,
            "defs/entities.xml": "<root><Gate/><Bell/></root>",
            "defs/Gate.def": child_of("Door"),
            "defs/Bell.def": child_of("Gate"),
            "entities/cell/Gate.py": PLAIN.format(
                "Gate", "speed = 2.5; editor = {'flags': {4: 'Say \"]\\\\'}}"),
            "entities/cell/Bell.py": """
                from Gate import Gate
                class Bell(Gate):
                    editor = {"solid": False, "size": ((-1, -2, -3), (4, 5, 6)),
                              "hidden": ["speed"], "keys": {"ringtarget": ("", "two\\nlines")}}
            """}))
        self.assertEqual([classes[name][0] for name in ("func_gate", "Gate", "Bell")],
                         ["Solid", "Solid", "Point"])
        self.assertIn('speed(float) : "speed" : "2.5"', classes["Gate"][2])
        _, options, keys = classes["Bell"]
        self.assertIn("size(-1 -2 -3, 4 5 6)", options)
        self.assertIn("ringtarget(target_destination)", keys)
        self.assertIn("4 : \"Say ']/\"", keys)
        self.assertNotIn("speed", keys)

    def test_the_stock_classes(self):
        classes = self.generate(self.write(EXTENDS))
        kinds = [classes[name][0] for name in ("func_door", "trigger_relay", "item_health")]
        self.assertEqual(kinds, ["Solid", "Point", "Point"])

    def test_wrong_calls_and_bad_hints(self):
        (self.folder / "file").touch()
        self.assertIn("cannot write it", self.cellwright(
            "generate", "fgd", PLACING, "--out", "file", status=1).stderr)
        script = PLAIN.format("Door", "editor = {'size': (1,)}")
        world = self.write({**SMALL_STOCK, "entities/cell/Door.py": script})
        self.assertIn("Door.editor: size must be two corners",
                      self.cellwright("generate", "fgd", world, status=1).stderr)
