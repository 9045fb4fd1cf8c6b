"""Judging whether a server's memory is flat, from censuses that were taken at even steps."""

import statistics

KIB = 1024
# By how much each figure may rise. These cover what is in flight during a census, and the steps in
# which allocators take pages. They do not depend on the run's length, so a longer run proves more.
ALLOWANCES = {
    "resident": 2048 * KIB,
    "heap": 128 * KIB,
    # Its cache follows the store, which keeps each used token for an hour: 4 KB a round.
    "sqlite": 512 * KIB,
    "blocks": 200,
    "cell_objects": 50,
    "base_objects": 50,
    "files": 0,
    "threads": 0,
}
FEWEST_CENSUSES = 8


def levels(censuses):
    """Each figure's median in the second quarter and in the last. In the first, caches fill."""
    if len(censuses) < FEWEST_CENSUSES:
        raise ValueError(f"{len(censuses)} censuses are too few to judge by")
    quarter = len(censuses) // 4
    parts = censuses[quarter:2 * quarter], censuses[-quarter:]
    return {name: [statistics.median_low(each[name] for each in part) for part in parts]
            for name in ALLOWANCES}


def grown(censuses):
    """The names of the figures that rose by more than their allowance."""
    return [name for name, (early, late) in levels(censuses).items()
            if late - early > ALLOWANCES[name]]
