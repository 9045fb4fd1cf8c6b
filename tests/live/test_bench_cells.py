"""A short run of `bench cells`. CELLWRIGHT_TEST_COSTS adds `--costs`, which takes a minute."""

import json
import os
import subprocess

from clustering import LEASE
from harness import ENVIRONMENT, PROGRAM, TIMEOUT, LiveTest


class BenchCells(LiveTest):
    def bench(self, *arguments):
        """A busy machine may lose ticks, so a run may be void for that."""
        result = subprocess.run(
            [PROGRAM, "bench", "cells", "--json", "--seconds", "1", "--warm-up", "1", "--set",
             f"cluster.lease_seconds={LEASE}", *arguments],
            env=ENVIRONMENT, capture_output=True, text=True, timeout=4 * TIMEOUT)
        lines = [json.loads(line) for line in result.stdout.splitlines()]
        self.assertTrue(lines, result.stderr)
        self.assertEqual(result.returncode, 0 if lines[-1]["valid"] else 1, result.stderr)
        return lines, result.stderr

    def test_it_adds_up_each_process_and_is_void_for_clients_that_see_too_little(self):
        [figures], errors = self.bench("--set", "interest.radius=50")
        self.assertFalse(figures["valid"])
        self.assertRegex(errors, "is void: town in one process: (its clients saw only|it ran)")
        for run in "single", "cluster":
            self.assertAlmostEqual(figures[f"{run}_visible"], 26, delta=4)
        parts = [figures[f"{part}_ms"] for part in "gateway cell1 cell2 cell3 cell4 nats".split()]
        for key in "postgres_ms", "ghosts", "relayed_bytes_per_second", "journal_bytes_per_second":
            self.assertGreater(figures[key], 0, key)
        self.assertGreater(min(parts), 0)
        self.assertAlmostEqual(sum(parts), figures["cluster_ms"], delta=0.05)
        self.assertAlmostEqual(sum(parts) / figures["single_ms"], figures["ratio"], delta=0.05)

    def test_costs_are_only_for_cells(self):
        self.assertIn("only for cells", self.cellwright("bench", "--costs", status=2).stderr)

    def test_each_pair_of_runs_differs_in_what_it_should(self):
        if not os.environ.get("CELLWRIGHT_TEST_COSTS"):
            self.skipTest("CELLWRIGHT_TEST_COSTS is not set")
        [_, costs], _ = self.bench("--costs", "--seconds", "3", "--warm-up", "8")
        self.assertGreater(costs["extra_ghosts"], 5000)
        self.assertAlmostEqual(costs["extra_handovers"], 2000, delta=500)
        self.assertAlmostEqual(costs["checkpointed"], 9000, delta=3000)
        self.assertGreater(costs["relay_bytes"], 1)
