"""A short run of `bench cluster`, with real processes and real kills."""

import json

from harness import LiveTest


class BenchCluster(LiveTest):
    def test_no_good_is_lost_or_duplicated_and_no_bot_dropped(self):
        # A lease that outlasts a busy machine's pauses, so that only the killed cells are replaced.
        result = self.cellwright(
            "bench", "cluster", "--json", "--seconds", 10, "--set", "cluster.lease_seconds=3")
        figures = json.loads(result.stdout)
        self.assertEqual([figures[key] for key in ("lost", "duplicated", "disconnects")], [0] * 3)
        self.assertGreaterEqual(figures["kills"], 1)
        self.assertGreater(figures["handovers"], 100)
        self.assertGreater(figures["trades"], 100)
        self.assertGreater(figures["worst_recovery_seconds"], 1)
        self.assertNotIn("Traceback", result.stderr)
