"""`cellwright test`, as the author of a world meets it."""

import re
import shlex
import subprocess

from harness import PROGRAM, LiveTest

MIXED = {"tests/test_mixed.py": """
    import random
    from cellwright.testing import Sim

    def test_passing():
        assert True

    def test_failing():
        with Sim():
            drawn = random.randrange(10**9)
            assert drawn == -1
"""}


class TestCommand(LiveTest):
    def test_new_then_check_then_test(self):
        self.new_world()
        self.assertIn("No errors", self.cellwright("check", "world").stdout)
        output = self.cellwright("test", "world").stdout
        self.assertIn("PASS world/tests/test_door.py::test_a_door_out_of_range_is_cached\n", output)
        self.assertRegex(output, r"\n[1-9]\d* passed, 0 failed\n$")

    def test_an_installation_runs_new_and_test(self):
        subprocess.run(["cmake", "--install", PROGRAM.parent, "--prefix", self.folder / "prefix"],
                       check=True, stdout=subprocess.DEVNULL)
        installed = self.folder / "prefix/bin/cellwright"
        self.cellwright("new", "world", program=installed)
        self.assertIn(" 0 failed", self.cellwright("test", "world", program=installed).stdout)

    def test_a_failure_shows_its_line_and_values_and_how_to_repeat_it(self):
        self.new_world(MIXED)
        output = self.cellwright("test", "world", "--seed", 7, status=1).stdout
        self.assertIn("FAIL world/tests/test_mixed.py::test_failing\n", output)
        self.assertIn('test_mixed.py", line 10, in test_failing', output)
        self.assertRegex(output, r"\n[1-9]\d* passed, 1 failed\n$")
        [message] = re.findall(r"left: \d+\n  *right: -1", output)

        [command] = re.findall(r"seed 7; to repeat it: cellwright (.*)", output)
        again = self.cellwright(*shlex.split(command), status=1).stdout
        self.assertIn(message, again)
        self.assertIn("0 passed, 1 failed", again)
        self.assertNotIn(message, self.cellwright("test", "world", "--seed", 8, status=1).stdout)

    def test_k_and_files_choose_tests(self):
        self.new_world(MIXED)
        self.assertEqual(self.cellwright("test", "world", "-k", "passing").stdout,
                         "PASS world/tests/test_mixed.py::test_passing\n1 passed, 0 failed\n")
        output = self.cellwright("test", "world", "world/tests/test_door.py").stdout
        self.assertNotIn("test_mixed", output)

    def test_a_file_that_only_quotes_a_test_is_not_imported(self):
        self.write({"tests/quoting.py": b'"""\ndef test_quoted():\n"""\nraise KeyError\n',
                    "tests/broken.py": "def test_broken(:"}, self.new_world().name)
        output = self.cellwright("test", "world", "-k", "nothing", status=1).stdout
        self.assertEqual(re.findall("FAIL (.*)", output), ["world/tests/broken.py"])

    def test_tests_in_a_class_are_not_passed_over_in_silence(self):
        self.new_world({"tests/test_class.py": """
            def test_plain(): pass
            class TestDoors:
                def test_method(self): assert False
        """})
        output = self.cellwright("test", "world", "-k", "test_class").stdout
        self.assertIn("SKIP world/tests/test_class.py::TestDoors: methods are not run", output)

    def test_a_script_exception_fails_the_test(self):
        self.new_world({"entities/cell/main.py": "def onStart(space): raise KeyError('lost')"})
        output = self.cellwright("test", "world", "-k", "out_of_reach", status=1).stdout
        self.assertIn("KeyError: 'lost'", output)

    def test_running_nothing_is_no_success(self):
        self.new_world()
        for arguments, status, message in [
            (["world", "-k", "gone"], 1, "no test_* function was found with 'gone' in its name"),
            (["world", "absent.py"], 1, "absent.py: no such file"),
            (["absent"], 1, "absent"),
            (["world", "--seed", "x"], 2, "--seed"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.cellwright("test", *arguments, status=status).stderr)
