"""All that the layer remembers about the running world, and the engine under it."""

from __future__ import annotations

from _cellwright_host import per_cell, role

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    Entity: TypeAlias = Any
    # When it is due, its id, whose it is, and what to call with what.
    Alarm: TypeAlias = tuple[float, int, Entity, Callable[..., object], tuple[Any, ...]]

engine: Any = role.native
# How many arguments a class's handler takes, or -1 if it has none.
parameter_counts: dict[tuple[type, str], int] = {}


class State:
    def __init__(self) -> None:
        self.reset()

    def reset(self, tick_seconds: float = 1, game: str = "", deathmatch: bool = False) -> None:
        self.tick_seconds, self.game, self.deathmatch = tick_seconds, game, deathmatch
        # Both are false while no world runs.
        self.is_single = self.is_clustered = False
        self.call_timeout = 0.0
        self.warnings: set[str] = set()

        self.alarms: list[Alarm] = []
        self.pending_alarms: set[int] = set()
        self.last_alarm = 0
        self.alarms_until_sweep = 0
        # In a cluster: whose luggage has each call, and those in the heap that have left with it.
        self.alarm_owners: dict[int, Entity] = {}
        self.departed_alarms: set[int] = set()

        # By space and name, then by entity id.
        self.groups: dict[tuple[int, object], dict[int, Entity]] = {}
        self.joins_until_sweep = 0
        self.watchers: dict[Entity, None] = {}  # in a cluster, those with rules of sight

        self.chain: list[Entity] = []
        self.looping: set[Entity] = set()
        self.budget_time = -1.0
        self.budget = 0
        self.delayed_deliveries = 0
        self.nested_deaths = 0

        self.save_requests: dict[int, Any] = {}  # by ticket
        self.last_save_request = 0
        self.unsent_saves: list[Callable[[], None]] = []
        # Those of this run that the store may hold. By name, then by digest: the request's ticket.
        self.saves_made: dict[str, dict[bytes, int]] = {}


state = State()
per_cell.keep_whole(state)
