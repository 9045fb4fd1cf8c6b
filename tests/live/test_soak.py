"""Two rounds of soak.py, which are too few to judge memory by, and the judging apart."""

import unittest

import growth
import soak


def censuses(**figures):
    """120 of them, in which each named figure is a function of the round, and the rest are 0."""
    return [{name: figures.get(name, lambda number: 0)(number) for name in growth.ALLOWANCES}
            for number in range(120)]


class Soak(unittest.TestCase):
    def test_every_guest_is_served_and_the_server_ends_cleanly(self):
        taken, totals = soak.soak(rounds=2, seconds=0)
        guests = soak.STRANGERS + soak.REGULARS + soak.DESERTERS
        self.assertGreater(totals["logins"], 2 * guests)
        self.assertGreater(totals["commits"], 0)
        for census in taken:
            self.assertEqual(list(census), ["seconds", *growth.ALLOWANCES])
            self.assertGreater(min(census["cell_objects"], census["base_objects"]), 1000)

    def test_one_object_lost_in_each_round_is_growth(self):
        self.assertEqual(growth.grown(censuses(base_objects=lambda number: number)),
                         ["base_objects"])

    def test_a_cache_that_fills_and_a_spike_are_not(self):
        self.assertEqual(growth.grown(censuses(heap=lambda number: min(number, 25) << 20,
                                               files=lambda number: number == 110)), [])
