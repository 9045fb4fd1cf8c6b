"""The network between one simulated client and the server."""

from collections.abc import Iterable
from typing import Any

from _cellwright_sim import World

# Each setting's largest value, in the order that the native module takes them.
LIMITS = {
    "latency": 600.0,
    "jitter": 600.0,
    "loss": 1.0,
    "reorder": 1.0,
    "duplicate": 1.0,
    "bandwidth": 1e12,
}


def check_settings(settings: dict[str, float]) -> None:
    for name, value in settings.items():
        if name not in LIMITS:
            raise TypeError(f"a link has no setting {name!r}; it has {', '.join(LIMITS)}")
        if not 0 <= value <= LIMITS[name]:
            raise ValueError(f"{name} must be from 0 to {LIMITS[name]:g}, not {value!r}")


def as_tuple(settings: dict[str, float]) -> tuple[float, ...]:
    return tuple(settings.get(name, 0.0) for name in LIMITS)


class Link:
    """Its settings may be changed at any time, and apply to datagrams sent from then on."""

    latency: float
    jitter: float
    loss: float
    reorder: float
    duplicate: float
    bandwidth: float

    def __init__(self, world: World, index: int, settings: dict[str, float]) -> None:
        self._world = world
        self._index = index
        self._port = 1
        self._is_holding = False
        self._is_tapped = False
        self._held: list[bytes] = []
        vars(self).update(dict.fromkeys(LIMITS, 0.0) | settings)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            check_settings({name: value})
        super().__setattr__(name, value)
        if name in LIMITS:
            self._apply()

    def _apply(self) -> None:
        self._world.set_link(
            self._index, as_tuple(vars(self)), self._port, self._is_holding, self._is_tapped
        )

    def hold(self) -> None:
        """Keeps datagrams to the client back."""
        self._is_holding = True
        self._apply()

    @property
    def held(self) -> list[bytes]:
        """The datagrams that are being kept back, oldest first."""
        self._held += self._world.take_held(self._index)
        return list(self._held)

    def release(self, reverse: bool = False, order: Iterable[int] | None = None) -> None:
        """Delivers what was held. `order` gives indices into `held`: any, any number of times."""
        held = self.held
        chosen = held if order is None else [held[index] for index in order]
        self._held = []
        self._is_holding = False
        self._apply()
        for datagram in reversed(chosen) if reverse else chosen:
            self.inject(datagram)

    def inject(self, datagram: bytes) -> None:
        """Gives the client any bytes, as if from the server."""
        self._world.deliver(self._index, datagram)

    def change_address(self) -> None:
        """Moves the client to a new port. What is sent to the old one is lost."""
        self._port = self._port % 65535 + 1
        self._apply()

    def tap(self) -> None:
        """Starts to record what the server sends."""
        self._is_tapped = True
        self._apply()

    @property
    def tapped(self) -> bytes:
        """All that the server has sent since `tap`, as it was before it was sealed."""
        return self._world.tapped(self._index)
