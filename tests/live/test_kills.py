"""Killing a server during trades loses nothing that was confirmed, and makes or loses no goods.

CELLWRIGHT_KILLS sets the number of kills on each store.
"""

import json
import os
import random
import signal
import sys
import time

from harness import ROOT, LiveTest
from postgres import Postgres

KILLS = int(os.environ.get("CELLWRIGHT_KILLS", 4))
TRADERS, GOLD, ITEMS = 40, 1000, 5


class Kills(LiveTest):
    def open_market(self, arguments):
        """Returns the server, and what the cell and the base found in the store."""
        server = self.start("serve", ROOT / "tests/live/market", "--listen", "127.0.0.1:0",
                            "--json", *arguments)
        found = []
        while len(found) < 2:
            told = server.read_json()
            found += [told["found"]] if "found" in told else []
        return server, found

    def check(self, found, confirmed, label):
        self.assertEqual(len(found), TRADERS, label)
        self.assertEqual(sum(gold for gold, _, _ in found.values()), TRADERS * GOLD, label)
        items = sorted(item for _, held, _ in found.values() for item in held)
        self.assertEqual(items, list(range(TRADERS * ITEMS)), label)
        for trader, (_, _, deals) in found.items():
            self.assertGreaterEqual(deals, confirmed.get(trader, 0), f"{label}, {trader}")

    def trade_until_killed(self, server, seconds):
        """Returns the confirmations that it gave."""
        told = [server.read_json()]
        while not any(key.startswith("Banker") for key in told[-1].get("confirmed", ())):
            self.assertLess(len(told), 10_000, server.stderr)
            told.append(server.read_json())
        time.sleep(seconds)
        self.assertEqual(server.stop(signal.SIGKILL), -signal.SIGKILL, server.stderr)
        told += map(json.loads, server.last_lines())
        self.assertEqual([each for each in told if "refused" in each], [])
        self.assertNotRegex(server.stderr, "(?m)^(error|warning): (?!the server fell)")
        return [each["confirmed"] for each in told if "confirmed" in each]

    def kill_repeatedly(self, *arguments):
        moments = random.Random(KILLS)
        server, found = self.open_market(arguments)
        self.assertEqual(found, [{}, {}])
        confirmed, count = {}, 0
        for kill in range(1, KILLS + 1):
            for deals in self.trade_until_killed(server, moments.uniform(0, 0.3)):
                count += 1
                for number, each in deals.items():
                    confirmed[number] = max(each, confirmed.get(number, 0))
            server, found = self.open_market(arguments)
            for of_role in found:
                self.check(of_role, confirmed, f"after kill {kill}")
        for of_role in found:
            self.assertGreater(sum(confirmed.get(trader, 0) for trader in of_role), 0)
        server.stop(signal.SIGKILL)
        print(f"{KILLS} kills, {count} confirmations", file=sys.stderr)

    def test_on_sqlite(self):
        self.kill_repeatedly()

    def test_on_postgresql(self):
        with Postgres() as database:
            self.kill_repeatedly("--set", f"store.url={database.url}")
