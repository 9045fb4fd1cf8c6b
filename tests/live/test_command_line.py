import re
import shutil
import subprocess

from harness import PROGRAM, LiveTest


class CommandLine(LiveTest):
    def test_every_command_has_help(self):
        commands = re.findall(r"^  (\w+) ", self.cellwright("--help").stdout, re.MULTILINE)
        self.assertLessEqual({"new", "check", "key"}, set(commands))
        for command in commands:
            self.assertIn(f"usage: cellwright {command}", self.cellwright(command, "--help").stdout)

    def test_a_wrong_call_says_what_is_wrong(self):
        self.new_world()
        for arguments, message in [
            ([], "usage:"),
            (["chek\x1b"], "unknown command 'chek\\x1b'"),
            (["check"], "WORLD is missing"),
            (["check", "world", "other"], "unexpected argument 'other'"),
            (["check", "world", "--jsno"], "unknown option '--jsno'"),
            (["check", "world", "--json=1"], "--json takes no value"),
            (["check", "world", "--set"], "--set needs a value"),
            (["check", "world", "--set=tick_rat=5"], "did you mean 'tick_rate'?"),
        ]:
            with self.subTest(arguments):
                result = self.cellwright(*arguments, status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_new_writes_a_world_that_passes_check(self):
        self.cellwright("new", "games/my wörld/")
        result = self.cellwright("check", "games/my wörld")
        self.assertEqual(result.stderr, "")
        self.assertTrue((self.folder / "games/my wörld/tests/test_door.py").is_file())

    def test_new_touches_nothing_that_exists(self):
        world = self.write({"world.toml": "mine"})
        self.assertIn("world is not empty", self.cellwright("new", "world", status=1).stderr)
        self.cellwright("new", "world/world.toml", status=1)
        self.assertEqual([path.read_text() for path in world.iterdir()], ["mine"])

    def test_the_key_lasts(self):
        key = self.cellwright("key").stdout
        self.assertRegex(key, r"^[0-9a-f]{64}\n$")
        self.assertEqual(self.cellwright("key", "--data", "data").stdout, key)
        self.assertNotEqual(self.cellwright("key", "--data", "other").stdout, key)

    def test_an_installation_can_be_moved(self):
        subprocess.run(["cmake", "--install", PROGRAM.parent, "--prefix", self.folder / "first"],
                       check=True, stdout=subprocess.DEVNULL)
        moved = (self.folder / "first").rename(self.folder / "moved")
        link = self.folder / "link"
        link.symlink_to(moved / "bin/cellwright")
        self.cellwright("new", "world", program=link)
        self.write({"entities/cell/main.py": "import cellwright; print(cellwright.__file__)"})
        self.assertIn(str(moved), self.cellwright("check", "world", program=link).stderr)

        shutil.rmtree(moved / "share")
        self.assertIn("cannot find", self.cellwright("new", "other", program=link, status=1).stderr)
