"""`cellwright level`, and the examples in docs/levels.md."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def level(*arguments):
    return subprocess.run(
        [os.environ["CELLWRIGHT"], "level", *arguments],
        cwd=ROOT, capture_output=True, encoding="utf-8", timeout=60,
    )


class LevelCommand(unittest.TestCase):
    def test_json_lists_the_file_as_written(self):
        found = json.loads(level("tests/unit/level/fixtures/yard.map", "--json").stdout)
        self.assertEqual((found["format"], found["brushes"]), ("map", 12))
        self.assertEqual(len(found["entities"]), 9)
        self.assertEqual(found["entities"][0]["keys"]["message"], "Café {yard} // east")
        self.assertEqual(
            found["entities"][6],
            {"classname": "info_player_start", "keys": {"origin": "32 64 96", "angle": "90"}},
        )

    def test_the_manual_shows_what_it_prints(self):
        page = (ROOT / "docs/levels.md").read_text(encoding="utf-8")
        path, output = re.search(r"\$ cellwright level (\S+)\n([^`]*)```", page).groups()
        self.assertEqual(level(path).stdout, output)

    def test_a_classname_cannot_drive_the_terminal(self):
        with tempfile.NamedTemporaryFile(suffix=".ent") as file:
            file.write(b'{"classname" "a\x1b[2Jb"}')
            file.flush()
            self.assertIn("a\\x1b[2Jb", level(file.name).stdout)

    def test_a_bad_file_fails_and_a_bad_call_is_a_usage_error(self):
        result = level("absent.map", "--json")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("absent.map: error: cannot read it", result.stderr)
        self.assertEqual(level().returncode, 2)
