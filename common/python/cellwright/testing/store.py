"""A Sim's store, which a test can slow down or break."""

from _cellwright_sim import World


class Store:
    def __init__(self, world: World) -> None:
        self._world = world
        self._delay = 0.0
        self._failure: str | None = None

    @property
    def delay(self) -> float:
        """The seconds for which each tick's changes wait before they commit."""
        return self._delay

    @delay.setter
    def delay(self, seconds: float) -> None:
        self._world.set_store(seconds, self._failure)
        self._delay = seconds

    @property
    def failure(self) -> str | None:
        """The cause with which every commit fails, or None."""
        return self._failure

    @failure.setter
    def failure(self, cause: str | None) -> None:
        self._world.set_store(self._delay, cause)
        self._failure = cause

    @property
    def stats(self) -> dict[str, int]:
        counters = self._world.stats().items()
        return {name[len("store_"):]: n for name, n in counters if name.startswith("store_")}
