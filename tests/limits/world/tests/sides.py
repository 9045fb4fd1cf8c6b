"""What the tests on the simulator share."""

import cellwright
from cellwright.testing import raises
from page import limit

HERE = (0, 0, 0)
LENGTH_SIZE = 3  # of a blob from 16 KiB to 2 MiB


def both_sides(row, attempt, kind=cellwright.RangeError, text=""):
    """`attempt(size)` must work at the limit, and raise at one more."""
    attempt(limit(row))
    with raises(kind, text):
        attempt(limit(row) + 1)


def fill(count, add, kind=RuntimeError):
    """`add()` must work that many times, and then raise. Gives what it returned."""
    added = [add() for _ in range(count)]
    with raises(kind, str(count)):
        add()
    return added


def nested(depth, inner):
    for _ in range(depth):
        inner = [inner]
    return inner


def outcome(sim, future):
    for _ in range(100):
        if not future.done():
            sim.step()
    return future.result()
