"""Follows docs/tutorial.md from top to bottom: its files are written, and its commands are run."""

import re
import shlex
import tempfile

from harness import ROOT, LiveTest

BLOCK = re.compile(r"(?ms)^```(\w+)\n(.*?)^```")
NAME = re.compile(r"(?:#|<!--) (\S+\.\w+)")


class Tutorial(LiveTest):
    def run_command(self, line):
        program, *arguments = shlex.split(line)
        if program == "cd":
            self.folder /= arguments[0]
        elif arguments[0] == "serve":
            self.server = self.start(*arguments, "--listen", "127.0.0.1:0", "--json")
            self.address = self.server.read_json()["game"]
        else:
            arguments += ["--connect", self.address] if arguments[0] == "client" else []
            result = self.cellwright(*arguments, environment=self.environment)
            self.printed[line] = result.stdout

    def test_every_step_works_in_order(self):
        self.environment = {"MYPY_CACHE_DIR": self.enterContext(tempfile.TemporaryDirectory())}
        self.printed = {}
        for language, text in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
            if language == "sh":
                for line in text.splitlines():
                    self.run_command(line)
            else:
                self.write({NAME.match(text)[1]: text}, under=".")
        self.assertIn("6 passed, 0 failed", self.printed["cellwright test ."])
        for command in "client . --name ann --seconds 2", "console ent_list":
            for name in "Door", "Rat":
                self.assertIn(name, self.printed[f"cellwright {command}"])
        self.assertEqual(self.server.stop(), 0)
