"""Harm that goes on, at a rate that does not depend on the tick rate."""

import cellwright
from cellwright.gameplay.state import state
from stock.StockEntity import Entity

SLACK = 1e-6


class Doses:
    """One dose in each interval, for each victim by itself."""

    clockAttributes = ("_due",)

    def __init__(self, interval: float) -> None:
        self.interval = interval
        self._due: dict[Entity, float] = {}
        self._sweep_at = 64

    def owed(self, victim: Entity) -> int:
        """Call it on each tick of contact."""
        now: float = cellwright.time()
        due = self._due.get(victim, now)
        if due > now + SLACK:
            return 0
        if due < now - state.tick_seconds + SLACK:
            due = now  # it has been away
        count = 1 + int((now - due + SLACK) / self.interval)
        self._due[victim] = due + count * self.interval
        if len(self._due) >= self._sweep_at:
            self._due = {each: time for each, time in self._due.items() if time > now}
            self._sweep_at = 2 * len(self._due) + 64
        return count
