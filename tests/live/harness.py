"""Starting the real program, which the environment's CELLWRIGHT names, from a test."""

import json
import os
import pathlib
import queue
import signal
import subprocess
import tempfile
import textwrap
import threading
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = pathlib.Path(os.environ.get("CELLWRIGHT", ROOT / "build/cellwright")).resolve()
SAMPLES = ROOT.parent / "shared/samples"
TIMEOUT = int(os.environ.get("LIVE_TIMEOUT", 60))  # seconds; it only ends a test that hangs
SANITIZER_STATUS = 99  # their default, 1, is also the status of a bad world

ENVIRONMENT = {
    **os.environ,
    "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:exitcode={SANITIZER_STATUS}",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
}


class Process:
    """The program, running in the background."""

    def __init__(self, arguments, folder):
        descriptor, self._log = tempfile.mkstemp(".log", dir=folder)
        self.popen = subprocess.Popen(
            [PROGRAM, *map(str, arguments)], cwd=folder, env=ENVIRONMENT, encoding="utf-8",
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=descriptor)
        os.close(descriptor)
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.popen.stdout as stream:
            for line in stream:
                self._lines.put(line)
        self._lines.put(None)

    @property
    def stderr(self):
        """All of it so far."""
        return pathlib.Path(self._log).read_text(errors="replace")

    def read_line(self):
        try:
            line = self._lines.get(timeout=TIMEOUT)
        except queue.Empty:
            line = None
        assert line is not None, f"no further line came; standard error has:\n{self.stderr}"
        return line

    def read_json(self):
        return json.loads(self.read_line())

    def all_lines(self):
        """As they come, until it ends."""
        return iter(self._lines.get, None)

    def last_lines(self):
        """Those that are unread, once it has ended."""
        return list(iter(lambda: self._lines.get(timeout=TIMEOUT), None))

    def wait(self):
        return self.popen.wait(TIMEOUT)

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.popen.send_signal(how)
        return self.wait()


class LiveTest(unittest.TestCase):
    """Each test has an empty `folder`, in which the program runs."""

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def cellwright(self, *arguments, status=0, program=PROGRAM, environment=None):
        """Runs it to its end, checks its exit status, and returns the CompletedProcess."""
        result = subprocess.run(
            [program, *map(str, arguments)], cwd=self.folder, stdin=subprocess.DEVNULL,
            env={**ENVIRONMENT, **(environment or {})}, capture_output=True, encoding="utf-8",
            timeout=TIMEOUT)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def start(self, *arguments):
        """Starts it in the background. It is killed at the end of the test if it still runs."""
        process = Process(arguments, self.folder)
        self.addCleanup(process.stop, signal.SIGKILL)
        return process

    def write(self, files, under="world"):
        """Writes {path: text or bytes}, with text dedented, and returns the folder."""
        for name, content in files.items():
            path = self.folder / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            is_text = isinstance(content, str)
            path.write_bytes(textwrap.dedent(content).lstrip("\n").encode() if is_text else content)
        return self.folder / under

    def new_world(self, files=None):
        """The world of `cellwright new`, in `folder`/world, with these files added or replaced."""
        self.cellwright("new", "world")
        return self.write(files or {})
