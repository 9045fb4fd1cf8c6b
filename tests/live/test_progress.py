"""Long commands show progress on a terminal, and stay quiet in a pipe."""

import os
import pty
import subprocess
import termios
from contextlib import suppress

from harness import ENVIRONMENT, PROGRAM, TIMEOUT, LiveTest

CLEAR = "\r\x1b[K"
COLUMNS = 90


class Progress(LiveTest):
    def on_a_terminal(self, *arguments, kind="xterm"):
        """What it writes to standard error."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        termios.tcsetwinsize(theirs, (24, COLUMNS))
        process = subprocess.Popen(
            ["timeout", str(TIMEOUT), PROGRAM, *arguments], cwd=self.folder, stderr=theirs,
            env={**ENVIRONMENT, "TERM": kind}, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # which is how a terminal tells of its end
            while chunk := os.read(ours, 4096):
                shown += chunk
        self.assertEqual(process.wait(), 0, shown)
        return shown.decode()

    def check(self, arguments, expected):
        shown = self.on_a_terminal(*arguments)
        self.assertRegex(shown, expected)
        self.assertTrue(shown.endswith(CLEAR), shown)
        self.assertEqual(self.cellwright(*arguments).stderr, "")

    def test_check_and_pack(self):
        self.new_world()
        self.check(["check", "world"], "checking the scripts")
        self.check(["pack", "world", "--out", "pack"], "choosing files")
        self.assertEqual(self.on_a_terminal("check", "world", kind="dumb"), "")

    def test_test_keeps_what_is_printed_off_its_line(self):
        self.new_world({"tests/test_a.py": "def test_quiet(): pass",
                        "tests/test_b.py": "def test_loud(): print('hello')"})
        self.check(["test", "world", "-k", "quiet"], r"'test_quiet'; files done: 0 of 3 \(0%\)")
        line = self.on_a_terminal("test", "world", "-k", "loud").split(CLEAR)[1]
        self.assertEqual(line.index("hello"), COLUMNS)

    def test_bots(self):
        self.new_world()
        ready = self.start("serve", "world", "--listen", "127.0.0.1:0", "--json").read_json()
        self.check(["bots", "world", "--connect", ready["game"], "--count", "3", "--seconds", "2",
                    "--no-scripts"], "3 of 3 connected; seconds: 1 of 2")

    def test_bench(self):
        arguments = ["bench", "store", "--seconds", "1", "--warm-up", "1"]
        shown = self.on_a_terminal(*arguments)
        self.assertRegex(shown, "(?s)running store.*seconds so far: 1")
        self.assertEqual(self.cellwright(*arguments).stderr, "")
