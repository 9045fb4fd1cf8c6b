"""Byte counts and validity only: no test here looks at a time."""

import json
import os
import pathlib
import signal
import subprocess
import time

from harness import PROGRAM, TIMEOUT, LiveTest

BRIEFLY = ["--warm-up", 2, "--seconds", 1]
ALONE = ["--baselines", "nowhere"]


def children_of(process):
    path = pathlib.Path(f"/proc/{process}/task/{process}/children")
    return [int(word) for word in path.read_text().split()]


def is_running(process):
    try:
        return pathlib.Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Bench(LiveTest):
    def figures(self, *arguments, **options):
        result = self.cellwright("bench", "--json", *BRIEFLY, *arguments, **options)
        return json.loads(result.stdout), result.stderr

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_an_installed_town_is_valid_and_takes_few_bytes(self):
        subprocess.run(["cmake", "--install", PROGRAM.parent, "--prefix", self.folder],
                       check=True, stdout=subprocess.DEVNULL)
        town, log = self.figures("town", program=self.folder / "bin/cellwright")
        self.assertTrue(town["valid"])
        self.assertEqual((town["entities"], town["clients"]), (10_000, 1000))
        self.assertEqual(town["views_checked"], 1000)
        self.assertGreater(town["positions_checked"], 90_000)
        self.assertAlmostEqual(town["mean_visible"], 100, delta=10)
        self.assertGreater(town["mean_datagram_bytes"], 21)
        self.assertLessEqual(town["bytes_per_visible_entity_per_tick"], 0.7)
        for name in ["the floor", "the plain grid", "the Colyseus baseline"]:
            self.assertIn(f"could not find {name}", log)
        self.assertEqual(town["targets"]["cpu_over_floor"]["result"], "not measured")

    def test_a_reentry_takes_a_small_part_of_a_first_entry(self):
        border, _ = self.figures("border")
        self.assertTrue(border["valid"])
        self.assertEqual(border["first_entries"], 200)
        self.assertGreater(border["reentries"], 20)
        self.assertGreater(border["first_entry_record_bytes"], 400)
        self.assertGreater(border["reentry_bytes"], border["reentry_record_bytes"])
        self.assertLessEqual(border["reentry_ratio"], 0.08)
        self.assertEqual(border["targets"], {"reentry_ratio": {"at_most": 0.08, "result": "met"}})

    def test_the_table_says_met_and_missed_and_the_floor_gets_the_mean_size(self):
        fakes = self.write({
            "bench_floor": """
                #!/bin/sh
                echo "$@" > floor_arguments
                echo '{"cpu_ms_per_tick": 1e9}'
                """,
            "bench_interest": """
                #!/bin/sh
                echo '{"plain_grid_ms": 3, "portable_ms": 2, "avx2_ms": null}'
                """}, under="fakes")
        for program in fakes.iterdir():
            program.chmod(0o755)
        table = self.cellwright("bench", "town", *BRIEFLY, "--baselines", fakes).stdout
        self.assertRegex(table, r"server CPU / floor +<= 1.5 +0.00 +met\n")
        self.assertRegex(table, r"interest step +>= 5 +1.50 +missed\n")
        arguments = (self.folder / "floor_arguments").read_text().split()
        self.assertEqual(arguments[:3], ["--clients", "1000", "--size"])
        mean = float(table.partition("mean datagram, bytes")[2].split()[0])
        self.assertAlmostEqual(float(arguments[3]), mean, delta=0.6)

    def test_a_wrong_set_voids_the_run_even_within_the_margin(self):
        for setting, wrong, right in [("interest.margin=0", "missing", "extra"),
                                      ("interest.radius=102", "extra", "missing")]:
            with self.subTest(setting):
                town, _ = self.figures("town", *ALONE, "--set", setting, status=1)
                self.assertEqual(town["void_because"], "clients hold a wrong set of entities")
                self.assertGreater(town[f"entities_{wrong}"], 0)
                self.assertEqual(town[f"entities_{right}"], 0)
                self.assertEqual({each["result"] for each in town["targets"].values()}, {"void"})

    def test_another_radius_and_rate_are_checked_as_such_and_have_no_targets(self):
        town, _ = self.figures("town", "--radius", 50, "--tick-rate", 12)
        self.assertEqual((town["valid"], town["ticks"], town["targets"]), (True, 12, {}))
        self.assertAlmostEqual(town["mean_visible"], 26, delta=4)
        self.assertIn("client_us_per_frame", town)
        refusal = self.cellwright("bench", "border", "--radius", 50, status=2).stderr
        self.assertIn("are not for border", refusal)

    def test_wrong_positions_void_the_run(self):
        brawl, _ = self.figures("brawl", *ALONE, "--set", "net.bytes_per_second=2000", status=1)
        self.assertFalse(brawl["valid"])
        self.assertGreater(brawl["records_deferred"], 0)
        self.assertIn("positions are off by more than 0.25 m", brawl["void_because"])

    def test_the_store_workload_is_valid_only_once_all_its_changes_are_read_back(self):
        store, _ = self.figures("store", "--warm-up", 1)
        self.assertEqual((store["valid"], store["entities"]), (True, 10_000))
        self.assertEqual(store["targets"]["p99_with_over_without_store"]["at_most"], 1.2)

    def test_rockets_and_monsters_are_kept_at_their_counts(self):
        rockets, _ = self.figures("rockets", "--warm-up", 1)
        self.assertTrue(rockets["valid"])
        self.assertEqual((rockets["mean_rockets"], rockets["mean_monsters"]), (10_000, 1000))
        self.assertGreater(rockets["explosions_per_second"], 5000)
        self.assertGreater(rockets["mean_visible"], 100)
        self.assertEqual(rockets["targets"]["cpu_ms_per_tick"]["at_most"], 100)

    def test_sleeping_monsters_void_the_run(self):
        asleep = ["--set", "dormancy=true", "--set", "interest.radius=1"]
        rockets, _ = self.figures("rockets", "--warm-up", 1, *asleep, status=1)
        self.assertIn("fewer than 1000 monsters", rockets["void_because"])
        self.assertEqual(rockets["targets"]["cpu_ms_per_tick"]["result"], "void")

    def test_a_wrong_call(self):
        for arguments, message in [
            (["town", "village"], "unknown workload 'village'"),
            (["town", "--level", "a.map"], "--level is only for rockets"),
            (["rockets", "--level", "a.map"], "cannot read a.map"),
            (["--seconds", 0], "--seconds"),
            (["world", "--seconds", 300], "so long a run of world"),
            (["border", "--set", "tick_rat=5"], "did you mean 'tick_rate'?"),
        ]:
            with self.subTest(arguments):
                result = self.cellwright("bench", *arguments, status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")

    def start_border(self):
        bench = self.start("bench", "border", "--json", "--seconds", 100)
        self.wait_until(lambda: len(children_of(bench.popen.pid)) == 2)
        return bench, children_of(bench.popen.pid)

    def test_no_process_outlives_a_signal(self):
        for how in [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]:
            with self.subTest(how):
                bench, children = self.start_border()
                self.assertEqual(bench.stop(how), -how)
                self.wait_until(lambda: not any(map(is_running, children)))

    def test_a_process_that_dies_voids_the_run(self):
        bench, children = self.start_border()
        os.kill(children[0], signal.SIGKILL)
        self.assertIn("ended by a signal", bench.read_json()["void_because"])
        self.assertEqual(bench.wait(), 1)
        self.assertFalse(is_running(children[1]))
