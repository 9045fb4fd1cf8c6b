"""`client` and `bots`, against a real server on loopback."""

import json
import signal

from harness import ROOT, LiveTest

WORLD = ROOT / "tests/unit/client/world"


class ClientTest(LiveTest):
    def setUp(self):
        super().setUp()
        self.server = self.start(
            "serve", WORLD, "--listen", "127.0.0.1:0", "--data", self.folder / "data", "--json")
        self.ready = self.server.read_json()
        self.place = [WORLD, "--connect", self.ready["game"]]

    def test_events_are_json_lines_and_a_signal_logs_out(self):
        client = self.start(
            "client", *self.place, "--name", "shower", "--key", self.ready["key"], "--json")
        seen = {}
        while not {"shown", "tiles"} <= seen.keys():
            event = client.read_json()
            seen[event.get("name", event["type"])] = event
        self.assertEqual(seen["Crate"].keys(), {"tick", "event", "id", "type"})
        self.assertEqual(
            seen["shown"]["value"], [{"name": 'a "b"', "count": 2}, [1, 2, 3], None, "ff00"])
        self.assertEqual((seen["gold"]["event"], seen["gold"]["value"]), ("set", 2))
        tiles = seen["tiles"]["value"]
        self.assertEqual((seen["tiles"]["event"], tiles), ("set", list(range(len(tiles)))))

        other = self.start("client", *self.place, "--name", "other")
        while f"enter Avatar {seen['Avatar']['id']}" not in other.read_line():
            pass
        self.assertEqual(client.stop(signal.SIGINT), 0, client.stderr)
        while f"leave Avatar {seen['Avatar']['id']}" not in other.read_line():
            pass

    def test_a_refusal_or_a_drop_says_why(self):
        result = self.cellwright("client", *self.place, "--name", "banned", status=1)
        self.assertIn("cannot log in: ", result.stderr)
        client = self.start("client", *self.place)
        client.read_line()
        self.server.stop()
        self.assertEqual(client.wait(), 1)
        self.assertIn("disconnected: ", client.stderr)

    def test_wrong_calls(self):
        for option, value in (("--key", "abc"), ("--name", "x" * 65), ("--connect", "127.0.0.1")):
            result = self.cellwright("client", WORLD, option, value, status=2)
            self.assertIn(option, result.stderr)

    def test_bots_with_and_without_scripts(self):
        for name, *flags in (["a"], ["b", "--no-scripts"]):
            result = self.cellwright(
                "bots", *self.place, "--count=20", "--seconds", 4, "--name", name, "--json", *flags)
            figures = json.loads(result.stdout)
            self.assertEqual((figures["connected"], figures["dropped"]), (20, 0))
            self.assertAlmostEqual(figures["mean_active"], 21, delta=2)
            self.assertGreater(figures["bytes_per_second"], 0)
        result = self.cellwright("bots", *self.place, "--name", "banned", "--json", status=1)
        self.assertEqual(json.loads(result.stdout)["dropped"], 10)
