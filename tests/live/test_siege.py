"""A short run of `bench siege`, which fails by itself if a player is dropped or kept out."""

import json

from harness import LiveTest


class Siege(LiveTest):
    def test_every_assault_lands_and_every_player_stays(self):
        result = self.cellwright("bench", "siege", "--json", "--seconds", 1, "--flood", 10_000)
        stages = {each["stage"]: each for each in map(json.loads, result.stdout.splitlines())}
        self.assertEqual({name: (each["bystanders"], each["latecomers"])
                          for name, each in stages.items()},
                         dict.fromkeys(["calm", "rush", "ruffians", "flood"], (50, 2)))
        self.assertEqual(stages["rush"]["logins"], 1000)
        marks = {"ruffians": ["replayed", "throttled", "calls_refused", "script_errors"],
                 "flood": ["malformed", "forged", "throttled"]}
        for name, counts in marks.items():
            for count in counts:
                self.assertGreater(stages[name][count], 0, f"{count} in the {name}")
        self.assertGreater(stages["flood"]["half_open"], 200)

    def test_it_cannot_be_given_an_address(self):
        usage = self.cellwright("bench", "--help").stdout
        for option in "--connect", "--listen", "--admin":
            self.assertNotIn(option, usage)
        self.assertIn("only for siege", self.cellwright("bench", "--flood", 1, status=2).stderr)
