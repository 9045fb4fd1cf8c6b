"""The inspector's routes, on a real server. client/web/test drives its page."""

import json
import re
import shutil
import struct
import urllib.request
from unittest import mock

from harness import ENVIRONMENT, PROGRAM, ROOT, TIMEOUT
from operating import OperatingTest
from serving import next_event, wait_for_log, wait_until

SIDE = 150  # of the field, which then has more pebbles than a frame visits
MOST_ROWS = 4096
ROW = struct.Struct("<IHBB8f")
EVERYWHERE = -1e7, -1e7, 1e7, 1e7
SHARE = PROGRAM.parent / "share/cellwright"


class Inspector(OperatingTest):
    def open(self, pebbles=1, files=None):
        shutil.copytree(ROOT / "tests/live/fair", self.folder / "world", dirs_exist_ok=True)
        self.write(files or {})
        with mock.patch.dict(ENVIRONMENT, FAIR_PEBBLES=str(pebbles)):
            self.server = self.start("serve", "world", "--listen", "127.0.0.1:0", "--json")
        self.server.ready = self.server.read_json()

    def fetch(self, path):
        address = f"http://{self.server.ready['admin']}/token/{self.token}/inspect/{path}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(address, timeout=TIMEOUT) as response:
            return response.read()

    def get(self, path):
        return json.loads(self.fetch(path))

    def frame(self, view, more=""):
        """Its heading, and from each id to its X and Z."""
        body = self.fetch(f"frame?space=1&view={','.join(map(str, view))}{more}")
        end = 4 + int.from_bytes(body[:4], "little")
        rows = list(ROW.iter_unpack(body[end:]))
        x, z = (view[0] + view[2]) / 2, (view[1] + view[3]) / 2
        places = {row[0]: (x + row[4], z + row[5]) for row in rows}
        self.assertEqual(len(places), len(rows), "one came twice")
        return json.loads(body[4:end]), places

    def id_of(self, text):
        return self.get(f"search?text={text}")["found"][0]["id"]

    def enter(self):
        client = self.start("client", "world", "--connect", self.server.ready["game"], "--json")
        return next_event(client, event="enter", type="Guest")["id"]

    def test_a_frame_has_all_that_is_in_view_or_an_even_sample(self):
        self.open(SIDE * SIDE)
        player, fence = self.enter(), self.id_of("fence")
        for side in 1, 20, 63:
            heading, places = self.frame((99, 99, 99 + 2 * side, 99 + 2 * side))
            self.assertEqual(places.pop(fence), (0, -100))  # by its box
            self.assertEqual(set(places.values()), {
                (100 + 2 * x, 100 + 2 * z) for x in range(side) for z in range(side)})
            self.assertEqual((heading["isSample"], heading["population"]), (False, side**2 + 1))
        for view, side in ((99, 99, 249, 249), 75), (EVERYWHERE, SIDE):
            heading, places = self.frame(view)
            self.assertTrue(heading["isSample"])
            self.assertTrue(MOST_ROWS * 0.9 < len(places) <= MOST_ROWS, len(places))
            self.assertAlmostEqual(heading["population"] / side**2, 1, delta=0.05)
            corner = sum(max(x, z) < 99 + side for x, z in places.values())
            self.assertAlmostEqual(corner / len(places), 0.25, delta=0.03)
            self.assertEqual(self.frame(view)[1], places)
        self.assertIn(player, places)
        missed = next(id for id in range(fence + 1, fence + 99) if id not in places)
        self.assertIn(missed, self.frame(EVERYWHERE, f"&chosen={missed}")[1])

    def test_traffic_is_put_down_to_the_member_that_causes_it(self):
        self.open()
        self.enter()

        def read():
            return {tuple(row[:3]): row[3:] for row in self.get("traffic")["rows"]}

        face, marks = ("Clock", "property", "face"), ("Clock", "property", "marks")
        wait_until(lambda: read().get(face, [0])[0] > 3, read)
        before = read()
        wait_until(lambda: read()[face][0] > before[face][0] + 5, read)
        each = {key: (size - before.get(key, [0, 0])[1]) / (count - before.get(key, [0])[0])
                for key, (count, size) in read().items() if count > before.get(key, [0])[0]}
        self.assertEqual(each[face], 52)  # its index, its length and 50 digits
        self.assertLess(each[marks], 10)  # an edit, and not 200 items
        totals = read()
        self.assertGreater(totals[marks][0], 1.5 * totals[face][0])  # two on each tick
        self.assertAlmostEqual(each["Clock", "call", "chime"], 24.5, delta=0.5)
        self.assertGreater(each["Clock", "records", ""], 52 + 24)
        self.assertIn(("Spark", "temporary", ""), each)
        self.assertNotIn(("Clock", "property", "secret"), each)

    def test_nothing_is_drawn_or_counted_unless_a_page_asks(self):
        self.open()
        self.enter()
        clock = self.id_of("clock")

        def is_watched():
            return dict(dict(self.get(f"entity?id={clock}")["groups"])["Script attributes"])[
                "wasWatched"] == "True"

        def kinds(view):
            return sorted(each["kind"] for each in self.frame(view, "&shapes=1")[0]["shapes"])

        self.assertFalse(is_watched())
        wait_until(lambda: self.get("traffic")["rows"], lambda: "nothing was counted")
        wait_until(lambda: kinds(EVERYWHERE) == ["box", "circle", "line"], lambda: "no shapes")
        self.assertEqual(kinds((-1, -8, 1, -7)), ["box"])
        self.assertTrue(is_watched())
        wait_until(lambda: not is_watched(), lambda: "it is still watched")
        self.assertEqual(self.get("traffic")["rows"], [])

    def test_a_bad_shape_is_logged_and_the_script_goes_on(self):
        self.open(files={"entities/cell/Clock.py": """
            import cellwright
            from cellwright import debug

            class Clock(cellwright.Entity):
                def onTick(self):
                    debug.circle("here", 1)
                    debug.line((0, 0, 0), (float("nan"), 0, 0))
                    for each in range(3000):
                        debug.circle(self, each)

                def onDebugDraw(self):
                    raise KeyError("no chalk")
        """})
        more = f"&shapes=1&chosen={self.id_of('clock')}"
        wait_until(lambda: self.frame(EVERYWHERE, more)[0]["hasMoreShapes"], lambda: "too few")
        self.assertEqual(len(self.frame(EVERYWHERE, more)[0]["shapes"]), 500)
        wait_for_log(self.server, "must be finite")
        self.assertEqual(self.server.stderr.count("KeyError: 'no chalk'"), 1)

    def test_large_and_odd_values_are_cut_short_and_bad_queries_refused(self):
        self.open()
        groups = dict(self.get(f"entity?id={self.id_of('words%3Donerror')}")["groups"])
        self.assertRegex(dict(groups["Properties"])["ledger"], r"^\[0, 1, 2.{900,1000}…$")
        self.assertIn(r"['\ud800', ...]", dict(groups["Script attributes"])["loop"])
        self.assertIsNone(self.get("entity?id=0"))
        for query in ("frame", "frame?view=0,0,nan,1", "frame?view=nan,nan,1,1", "entity?id=-1",
                      "frame?view=2,0,1,1", "frame?view=0,0,1e9,1", "brushes?first=" + "9" * 5000):
            status, _ = self.ask(self.server, f"/token/{self.token}/inspect/{query}")
            self.assertEqual(status, 400, query)
        self.assertEqual(self.fetch("brushes?space=77"), b"")
        self.assertEqual(self.get("search?from=2000000000"), {"found": [], "next": None})
        self.assertEqual(self.frame((0, 0, 0, 0), "&client=1&chosen=99")[0]["client"], None)

    def test_it_needs_the_token_which_no_log_has(self):
        self.open()
        for path in "/inspector/", "/inspector/main.js", "/inspect/overview", "/token/x/inspector/":
            self.assertEqual(self.ask(self.server, path)[0], 401, path)
        self.assertIn("cellwright console inspector", self.ask(self.server, "/inspector")[1])
        page = f"/token/{self.token}/inspector/"
        self.assertEqual(self.ask(self.server, page, Sec_Fetch_Site="cross-site")[0], 403)
        self.assertEqual(self.ask(self.server, page + "%2e%2e/demo/main.js")[0], 404)
        if (SHARE / "pages/inspector").is_dir():
            self.assertEqual(self.console("inspector"),
                             f"http://{self.server.ready['admin']}{page}\n")
            self.assertIn("<title>Cellwright inspector", self.ask(self.server, page)[1])
        self.shut_down(self.server)
        self.assertNotIn(self.token, self.server.stderr)

    def test_a_build_without_node_says_why_there_is_no_page(self):
        program = shutil.copy(PROGRAM, self.folder)
        shutil.copytree(SHARE, self.folder / "share/cellwright",
                        ignore=shutil.ignore_patterns("pages"))
        self.cellwright("new", "world")
        with mock.patch("harness.PROGRAM", program):
            server = self.start("serve", "world", "--listen", "127.0.0.1:0")
        lines = "".join(server.read_line() for _ in range(3))
        server.ready = {"admin": re.search(r"http://(\S+)", lines)[1]}
        self.assertIn("No inspector: it was built without Node", lines)
        self.assertIn("without Node", self.console("inspector", status=1))
        status, text = self.ask(server, f"/token/{self.token}/inspector/")
        self.assertEqual((status, "without Node" in text), (404, True))
