import json

from harness import LiveTest

DOOR = """
    import cellwright
    class Door(cellwright.Entity):
        def open(self, callerID): pass
"""


def types(*names):
    return "<root>" + "".join(f"<{name}/>" for name in ("Avatar", "Door", *names)) + "</root>"


class Check(LiveTest):
    def problems(self, *options, status=1):
        return self.cellwright("check", "world", *options, status=status).stderr

    def test_json_stays_clean_and_the_world_untouched(self):
        world = self.new_world({"entities/cell/main.py": "print('hello')"})
        before = sorted(world.rglob("*"))
        result = self.cellwright("check", "world", "--json",
                                 environment={"PYTHONHOME": "/none", "PYTHONPATH": "/none"})
        self.assertEqual(json.loads(result.stdout)["types"][1], {
            "name": "Door", "properties": ["style", "isOpen"],
            "methods": {"client": ["creak"], "cell": ["open"], "base": []}})
        self.assertEqual(result.stderr, "hello\n")
        self.assertEqual(sorted(world.rglob("*")), before)

    def test_an_exposed_method_is_never_served_by_the_gameplay_layer(self):
        self.new_world({
            "defs/Door.def": "<root><CellMethods><damage><Exposed/></damage></CellMethods></root>",
            "entities/cell/Door.py": DOOR,
        })
        self.assertIn("class Door lacks the method damage", self.problems())

    def test_every_problem_is_listed_at_once(self):
        self.new_world({
            "world.toml": "tick_rate = 0",
            "defs/Avatar.def": "<root><Properties>\n<hp><Type>INT7</Type></hp></Properties></root>",
            "entities/cell/Door.py": DOOR.replace("def open", "def opne"),
            "entities/cell/main.py": "x = 1\ndef broken(:",
            "entities/client/Door.py": "\n\nimport os, nowhere".encode(),
        })
        problems = self.problems()
        for expected in ("world/world.toml:1: error: tick_rate must be",
                         "world/defs/Avatar.def:2: error: unknown type INT7",
                         "world/entities/cell/Door.py:2: error: class Door lacks the method open",
                         "world/entities/cell/main.py:2: error: SyntaxError",
                         "world/entities/client/Door.py:3: error: ModuleNotFoundError"):
            self.assertEqual(problems.count(expected), 1, problems)
        self.assertNotIn(".py", self.problems("--defs-only"))

    def test_each_fault_of_a_script(self):
        self.new_world({"entities/common/helper.py": "def fail():\n    raise KeyError('k')"})
        for script, expected in [
            ("class door: pass", "Door.py:1: error: there is no class Door in this file; it has"),
            ("pass\nclass Door: pass", "Door.py:2: error: class Door must derive from"),
            (DOOR.replace(", callerID", ""), "Door.py:3: error: Door.open must take self, the cal"),
            (DOOR.replace("callerID", "a, b"), "Door.py:3: error: Door.open must take"),
            ("import helper; helper.fail()", "common/helper.py:2: error: KeyError: 'k'"),
            ("import sys; sys.exit(0)", "Door.py:1: error: SystemExit"),
            ("pass".encode("utf-16"), "Door.py:1: error: the file is encoded as UTF-16"),
            ("\nx = 'é'".encode("latin-1"), "Door.py:2: error: byte 0xe9 is not UTF-8"),
        ]:
            with self.subTest(script):
                self.write({"entities/cell/Door.py": script})
                problems = self.problems()
                self.assertIn(expected, problems)
                self.assertIn("1 error,", problems)

    def test_scripts_that_are_fine(self):
        self.new_world()
        for script in (DOOR.replace("callerID", "*arguments"), DOOR.replace("ID", "ID, force=0"),
                       DOOR.replace("cellwright", "BigWorld"),
                       b"\xef\xbb\xbf" + DOOR.replace("\n    ", "\r\n").encode()):
            with self.subTest(script):
                self.write({"entities/cell/Door.py": script})
                self.assertEqual(self.problems(status=0), "")

    def test_types_without_scripts(self):
        world = self.new_world({"defs/entities.xml": types("Gate"),
                                "defs/Gate.def": "<root><Parent>Door</Parent></root>"})
        self.assertEqual(self.problems(status=0), "")
        (world / "entities/client/Door.py").unlink()
        self.assertEqual(self.problems(status=0), "")
        (world / "entities/cell/Door.py").unlink()
        self.assertRegex(self.problems(), r"Door.def:\d+: error: the method open needs a script")

    def test_a_type_named_like_a_standard_module(self):
        script = """
            import cellwright, random as standard, Math as vectors
            assert standard.random and vectors.Vector3
            class {}(cellwright.Entity): pass
        """
        files = {"defs/entities.xml": types("random", "Math"), "entities/common/json.py": ""}
        for name in "random", "Math":
            files[f"defs/{name}.def"] = "<root/>"
            files[f"entities/cell/{name}.py"] = script.format(name)
        self.new_world(files)
        self.assertEqual(self.problems(status=0), "world/entities/common/json.py: warning: "
                         "`import json` gives the standard module, not this file\n")

    def test_base_scripts_are_imported(self):
        self.new_world({"entities/base/Avatar.py": "import nowhere"})
        self.assertIn("base/Avatar.py:1: error: ModuleNotFoundError", self.problems())
        self.write({"entities/base/Avatar.py": "def"})
        self.assertIn("base/Avatar.py:1: error: SyntaxError", self.problems())

    def test_a_thread_left_running_does_not_hold_it_up(self):
        script = "import threading; threading.Thread(target=threading.Event().wait).start()"
        self.new_world({"entities/cell/main.py": script, "entities/client/main.py": script})
        self.assertEqual(self.problems(status=0).count("left behind"), 2)

    def test_a_kbengine_folder(self):
        method = "<root><CellMethods><jump><Exposed/></jump></CellMethods></root>"
        self.write({
            "scripts/entities.xml": '<root><Avatar hasClient="true"/><Space/></root>',
            "scripts/entity_defs/types.xml": "<root/>",
            "scripts/entity_defs/Avatar.def": method,
            "scripts/entity_defs/Space.def": "<root/>",
            "scripts/cell/kbemain.py": "import KBEngine; assert KBEngine.publish() == 0",
            "scripts/cell/interfaces/Jumper.py": "class Jumper:\n    def jump(self): pass",
            "scripts/cell/Avatar.py": """
                import KBEngine, d_table
                from interfaces.Jumper import Jumper
                class Avatar(KBEngine.Entity, Jumper): pass
            """,
            "scripts/cell/Space.py": "import KBEngine\nclass Space(KBEngine.Missing): pass",
            "scripts/data/d_table.py": "",
            "scripts/common/unused.py": "print 'old'",
        })
        problems = self.problems(status=0).splitlines()
        self.assertEqual(len(problems), 2, problems)
        self.assertIn("unused.py:1: warning: SyntaxError", problems[0])
        self.assertRegex(problems[1], "Space.py:2: warning: .*'Missing'.* not checked further")
