"""A world's files as other editors and systems save and name them."""

import shutil
import textwrap

from harness import ROOT, LiveTest

SETTINGS = '# Café\nplayer = "Door"\nextends = "stock"\nlevel = "levels/town.tmx"\n'
DOOR = """<root><!-- déjà vu -->
<Properties><style><Type>UNICODE</Type><Flags>ALL_CLIENTS</Flags><Default>Café
noir</Default></style></Properties></root>
"""
SCRIPT = 'import cellwright\nclass Door(cellwright.Entity):\n    sign = """Café\nnoir"""\n'
TEST = textwrap.dedent("""
    import cellwright
    from cellwright.testing import Sim

    def test_what_was_read():
        with Sim() as sim:
            player = sim.join("ann").player
            assert player.style == player.sign == "Café\\nnoir"
            assert [each.classname for each in cellwright.find(targetname="1")] == ["func_door"]
""")


class AsSaved(LiveTest):
    def setUp(self):
        super().setUp()
        self.world = self.write({
            "world.toml": SETTINGS, "defs/entities.xml": "<root>\n<Door/>\n</root>\n",
            "defs/Door.def": DOOR, "entities/cell/Door.py": SCRIPT, "tests/test_read.py": TEST})
        shutil.copytree(ROOT / "tests/unit/level/fixtures", self.world / "levels")

    def described(self):
        """It holds the digests by which a client knows that it has the server's files."""
        self.cellwright("generate", "ts", "world", "--out", "out")
        return {each.name: each.read_text() for each in (self.folder / "out").iterdir()}

    def problems(self, *options, status=0):
        return self.cellwright("check", "world", *options, status=status).stderr

    def test_every_file_in_each_encoding_and_with_each_line_end(self):
        clean = self.described()
        self.assertRegex("".join(clean.values()), "unitsPerMetre")
        texts = {each: each.read_text("utf-8") for each in self.world.rglob("*") if each.is_file()}
        for encoding, mark, end in [
            ("utf-8", "\ufeff", "\r\n"), ("utf-16-le", "\ufeff", "\r"), ("utf-32-be", "", "\r\n"),
        ]:
            with self.subTest(encoding):
                for path, text in texts.items():
                    saved = mark + text.replace("\n", end)
                    path.write_bytes(saved.encode("utf-8" if path.suffix == ".py" else encoding))
                self.assertEqual(self.described(), clean)
                self.cellwright("test", "world")

    def test_a_fault_has_its_line_whatever_the_line_ends(self):
        for script, expected in [
            (b"\r\rclass Door: pass", "Door.py:3: error: class Door must derive"),
            (b"\r\n\rsign = '\xe9'", "Door.py:3: error: byte 0xe9 is not UTF-8"),
        ]:
            self.write({"entities/cell/Door.py": script})
            self.assertIn(expected, self.problems(status=1))
        self.write({"tests/test_read.py": b"def test_a(): pass\r\r#\0"})
        said = self.cellwright("test", "world", status=1).stdout
        self.assertRegex(said, r"(?s)line 3.*the file has a NUL byte")

    def test_names_that_are_nearly_right(self):
        self.write({"entities/cell/main.py": "", "entities/client/Door.py": SCRIPT})
        case, text = "differs only in case", "has .txt added"
        for name, other, expected, status in [
            ("world.toml", "World.toml", f"warning: nothing has this name; World.toml {case}", 0),
            ("world.toml", "world.toml.txt", f"world.toml.txt {text}", 0),
            ("defs/Door.def", "Door.def.txt", f"Door.def.txt {text}", 1),
            ("entities", "Entities", f"Entities {case}", 0),
            ("entities/client", "Client", f"Client {case}", 0),
            ("entities/cell/main.py", "Main.py", f"Main.py {case}", 0),
            ("entities/client/Door.py", "Door.py.txt", "Door.py.txt: warning: this is not a", 0),
            ("levels", "Levels", f"No such file or directory; Levels {case}", 1),
            ("levels/parts/tiles.tsx", "Tiles.tsx", f"Tiles.tsx {case}", 1),
        ]:
            with self.subTest(other):
                path = self.world / name
                renamed = path.rename(path.with_name(other))
                options = [] if name.startswith("levels") else ["--defs-only"]
                said = self.problems(*options, status=status)
                renamed.rename(path)
                self.assertEqual(said.count(expected), 1, said)
        self.assertEqual(self.problems("--defs-only"), "")

    def test_tiled_keywords(self):
        def described(name, old, new):
            text = (self.world / "levels" / name).read_text("utf-8")
            self.assertIn(old, text)
            self.write({f"levels/other_{name}": text.replace(old, new, 1)})
            return self.cellwright("level", f"world/levels/other_{name}")

        clean, shouted = (described("town.tmj", "tilelayer", each)
                          for each in ("tilelayer", "TileLayer"))
        self.assertEqual((shouted.stdout, shouted.stderr), (clean.stdout, ""))
        for name, old, new, expected in [
            ("town.tmj", "tilelayer", "tilelayer ", """a layer's type is "tilelayer ", which"""),
            ("town.tmx", '"worth" type="int" value="5"', '"collides" value="yes"', 'is "yes"'),
            ("town.tmx", "<map", '<map infinite="no"', 'infinite is "no"'),
            ("town.tmx", '"orthogonal"', '"staggered" staggeraxis="z"', 'staggeraxis is "z"'),
            ("town.tmx", 'name="gate"', 'gid="9"', "no tileset has an object's gid, 9"),
            ("town.tmx", 'firstgid="10"', "", "a tileset has no firstgid"),
        ]:
            self.assertIn(expected, described(name, old, new).stderr)
