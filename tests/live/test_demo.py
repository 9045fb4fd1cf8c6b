"""`cellwright demo`, on a copy of the repository's own world."""

import fcntl
import os
import pty
import re
import select
import shutil
import signal
import struct
import subprocess
import termios

from harness import ENVIRONMENT, PROGRAM, ROOT, TIMEOUT, LiveTest
from serving import next_event

ESCAPE = re.compile(r"\x1b\[[?\d;]*[a-zA-Z]")


class Demo(LiveTest):
    def setUp(self):
        super().setUp()
        self.world = self.folder / "town"
        for name in ("defs", "entities"):
            shutil.copytree(ROOT / name, self.world / name)
        shutil.copy(ROOT / "world.toml", self.world)

    def test_seconds_ends_it_with_a_summary_and_nothing_is_written(self):
        files = sorted(self.folder.rglob("*"))
        result = self.cellwright("demo", "town", "--seconds", 2)
        self.assertEqual(result.stderr, "")
        self.assertNotIn("\x1b", result.stdout)
        self.assertRegex(result.stdout, r"interest on the (avx2|portable) path")
        self.assertRegex(result.stdout, r"\nRan [2-9]\.\d s with 3\d{3} entities and 36 clients")
        self.assertRegex(result.stdout, r"\n +[1-9]\d+ entered +at +[\d.]+ bytes each\n")
        self.assertEqual(sorted(self.folder.rglob("*")), files)

    def test_it_shows_returns_takes_a_guest_and_ends_on_ctrl_c(self):
        demo = self.start("demo", "town", "--set", "interest.vectorised=false", "--seconds", 50)
        self.assertIn("interest on the portable path", demo.read_line())
        [address] = re.findall(r"client town --connect (127\.0\.0\.1:\d+)$", demo.read_line())
        self.assertRegex(demo.read_line(), rf"browser: http://{address}/$|built without Node")
        guest = self.start("client", "town", "--connect", address, "--json")
        next_event(guest, event="set", name="doorsOpened")

        pattern = r"returned \w+ \d+: (\d+) bytes \((\d+) when it first entered\)"
        while not (sizes := re.search(pattern, demo.read_line())):
            pass
        self.assertLess(int(sizes[1]), int(sizes[2]))
        self.assertEqual(demo.stop(signal.SIGINT), 0, demo.stderr)
        while not (line := demo.read_line()).startswith("Ran "):
            pass
        self.assertIn("37 clients", line)
        self.assertEqual(demo.stderr, "")
        self.assertEqual(guest.wait(), 1)
        self.assertEqual(guest.stderr,
                         "cellwright client: disconnected: the server is shutting down\n")

    def test_it_ends_when_its_reader_does(self):
        with subprocess.Popen([PROGRAM, "demo"], cwd=self.world, env=ENVIRONMENT,
                              stdout=subprocess.PIPE) as demo:
            try:
                demo.stdout.readline()
                demo.stdout.close()
                self.assertEqual(demo.wait(TIMEOUT), 0)
            finally:
                demo.kill()

    def test_a_world_that_refuses_its_clients_is_a_failure(self):
        self.write({"entities/cell/main.py": "def onLogin(name, data): return 'closed'"}, "town")
        result = self.cellwright("demo", "town", status=1)
        self.assertIn("a client was refused or dropped: closed", result.stderr)
        self.assertIn("no client is left", result.stderr)

    def on_a_terminal(self, *arguments):
        """Returns all that it wrote to a terminal of 80 by 24."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        demo = subprocess.Popen([PROGRAM, "demo", *arguments], cwd=self.folder, stdout=theirs,
                                stderr=theirs, env={**ENVIRONMENT, "TERM": "xterm"})
        self.addCleanup(demo.kill)
        os.close(theirs)
        output = b""
        try:
            while select.select([ours], [], [], TIMEOUT)[0] and (more := os.read(ours, 65536)):
                output += more
        except OSError:  # how Linux says that the other end has closed
            pass
        self.assertEqual(demo.wait(TIMEOUT), 0, output)
        return output.decode()

    def test_the_screen_fits_and_is_given_back_before_errors_and_the_summary(self):
        self.write({"entities/cell/Visitor.py": """
            import cellwright

            class Visitor(cellwright.Entity):
                def onSpawn(self):
                    raise KeyError("lost")
        """}, "town")
        long_path = self.world.rename(self.folder / ("town" * 20))
        screen, after = self.on_a_terminal(long_path, "--seconds", "2").split("\x1b[?1049l")
        rows = {}
        for number, text in re.findall(r"\x1b\[(\d+);1H(.*?)\x1b\[K", screen):
            rows[int(number)] = ESCAPE.sub("", text)
            self.assertLess(len(rows[int(number)]), 80, text)
        self.assertEqual(sorted(rows), list(range(1, 25)))
        self.assertRegex(rows[2], r"--connect 127\.0\.0\.1:\d+$")
        self.assertEqual(rows[13][20], "@")
        self.assertIn("W", "".join(rows[number][:41] for number in range(4, 23)))
        self.assertIn("L Lantern", rows[23])
        self.assertIn("Warnings and errors", rows[7])
        self.assertRegex(rows[24], r"^Inspect: http://\S+/inspector/$|built without Node")
        self.assertNotIn("KeyError", screen)
        self.assertRegex(after, r"(?s)KeyError: 'lost'.*Ran [\d.]+ s")
