"""The benchmark calls these. There is no onStart, so that its last run has only what was stored."""

import cellwright

COUNT = 10_000
TICKS_PER_SECOND = 10


def populate(is_stored: bool) -> None:
    for number in range(COUNT):
        position = (number % 100 * 10, 0, number // 100 * 10)
        purse = cellwright.spawn("Purse", position, owner=f"owner {number}", items=list(range(20)))
        purse.addTimer((1 + number % TICKS_PER_SECOND) / TICKS_PER_SECOND, 1)
        if is_stored:
            purse.writeToDB(autoLoad=True)


def tally() -> tuple[int, int]:
    purses = cellwright.find(type="Purse")
    return len(purses), sum(each.gold for each in purses)
