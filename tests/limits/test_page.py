"""That the page, its tests and the constants that no test reaches all agree."""

import os
import pathlib
import re
import resource
import subprocess
import tempfile
import unittest

from harness import PROGRAM, TIMEOUT
from page import ROOT, ROWS, limit

HERE = pathlib.Path(__file__).parent

UNREACHED = [
    ("Entities in a client's view", "common/wire/record.h", "CW_MAX_ALIAS", 1),
]

TYPESCRIPT = [
    ("A coordinate", "motion/vector.ts", "MAX_COORDINATE"),
    ("A speed", "motion/vector.ts", "MAX_SPEED"),
    ("A driving client's wish", "wire/inputs.ts", "MAX_WISH_SPEED"),
    ("Nesting of a value", "schema/data_type.ts", "MAX_DEPTH"),
    ("Riders on riders", "world/poses.ts", "MAX_VEHICLE_DEPTH"),
    ("A datagram", "wire/protocol.ts", "MAX_DATAGRAM_SIZE"),
    ("A parcel from the server", "wire/protocol.ts", "MAX_PARCEL_SIZE"),
    ("A parcel from a client", "wire/protocol.ts", "MAX_REQUESTS_SIZE"),
    ("A player's name", "transport/login.ts", "MAX_NAME_SIZE"),
    ("Login data", "transport/login.ts", "MAX_DATA_SIZE"),
    ("A password", "transport/login.ts", "MAX_PASSWORD_SIZE"),
    ("A token", "transport/login.ts", "MAX_TOKEN_SIZE"),
    ("Gateways in a client's list", "transport/routes.ts", "MAX_ROUTES"),
    ("Calls waiting in a client", "transport/uplink.ts", "MAX_BACKLOG"),
    ("Entities in a client's view", "wire/record.ts", "MAX_ALIAS", 1),
    ("Entities on a client's lists", "world/state.ts", "MAX_REPLICAS"),
    ("Calls held for a pending entity", "world/calls.ts", "MAX_HELD_CALLS"),
    ("Held calls together", "world/calls.ts", "MAX_HELD_BYTES"),
]

HOG = "def test_hog():\n    import time\n    kept = b'x' * (250 << 20)\n    time.sleep(5)\n"


class Page(unittest.TestCase):
    def check_constant(self, row, file, name, short_by=0):
        [value] = re.findall(rf"\b{name} = ([\d e_<*()-]+)", (ROOT / file).read_text())
        self.assertEqual(eval(value) + short_by, limit(row), name)

    def test_each_row_has_a_test_or_is_marked(self):
        files = [each for each in HERE.glob("test_*") if each.name != "test_page.py"]
        files += HERE.glob("world/tests/test_*")
        tests = "".join(each.read_text() for each in files)
        untested = {row for row, _ in ROWS if f'"{row}"' not in tests}
        self.assertEqual(untested, {row for row, figure in ROWS if "†" in figure})
        self.assertEqual(untested, {each[0] for each in UNREACHED})
        self.assertEqual(len(dict(ROWS)), len(ROWS), "two rows have one name")

    def test_constants(self):
        for each in UNREACHED:
            self.check_constant(*each)
        for row, file, *rest in TYPESCRIPT:
            self.check_constant(row, f"client/web/src/{file}", *rest)

    @unittest.skipUnless("CELLWRIGHT_IS_SANITIZED" in os.environ, "ctest sets the cap")
    def test_the_caps_hold(self):
        self.assertNotEqual(resource.getrlimit(resource.RLIMIT_CPU)[0], resource.RLIM_INFINITY)
        with tempfile.NamedTemporaryFile("w", suffix=".py") as hog:
            print(HOG, file=hog, flush=True)
            result = subprocess.run(
                [HERE / "capped", "200", "60", PROGRAM, "test", HERE / "world", hog.name],
                capture_output=True, text=True, timeout=TIMEOUT)
        self.assertRegex(result.stdout + result.stderr, "MemoryError|hard rss limit exhausted")
