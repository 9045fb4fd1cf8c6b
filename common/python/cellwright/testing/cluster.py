"""The processes of a Sim with several cells, which a test can add, pause, cut off and kill."""

from typing import Any

from _cellwright_host import crossing
from _cellwright_sim import World

from . import link as links

_DUTIES = {"gateway": 1, "base": 2, "cell": 4}


class Member:
    """One process of the cluster."""

    def __init__(self, world: World, id: int, role: str) -> None:
        self.id = id
        self.role = role
        self._world = world

    def __repr__(self) -> str:
        return f"<{self.role} {self.id}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Member) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    @property
    def is_running(self) -> bool:
        return any(id == self.id for id, _ in self._world.members())

    @property
    def region(self) -> tuple[float, float, float, float] | None:
        """Its part of the default space: least x and z, then greatest x and z."""
        region = self._world.describe_member(self.id)[0]
        return region if region[0] <= region[2] else None

    @property
    def stats(self) -> dict[str, int]:
        return self._world.describe_member(self.id)[1]

    def eval(self, expression: str) -> Any:
        """As `sim.base.eval`, on this base."""
        bases = Cluster(self._world).bases
        if self not in bases:
            raise RuntimeError(f"{self} is not a running base")
        return crossing.outcome_of(self._world.evaluate_on_base(expression, bases.index(self)))

    def kill(self) -> None:
        """Ends it at once, as SIGKILL does."""
        self._world.trouble_member(self.id, "kill", 0)

    def pause(self, seconds: float) -> None:
        """Stops it for that long, as SIGSTOP does."""
        self._world.trouble_member(self.id, "pause", seconds)

    def cut(self, seconds: float) -> None:
        """Parts it from the other members and the store for that long."""
        self._world.trouble_member(self.id, "cut", seconds)

    def drain(self) -> None:
        """Has it give away all that it has, and then leave."""
        self._world.trouble_member(self.id, "drain", 0)


class Cluster:
    def __init__(self, world: World) -> None:
        self._world = world

    def _with_role(self, role: str) -> list[Member]:
        members = self._world.members()
        return [Member(self._world, id, role) for id, duty in members if duty == _DUTIES[role]]

    @property
    def cells(self) -> list[Member]:
        return self._with_role("cell")

    @property
    def bases(self) -> list[Member]:
        return self._with_role("base")

    @property
    def gateways(self) -> list[Member]:
        return self._with_role("gateway")

    def add(self, role: str = "cell") -> Member:
        """Starts another process, which joins within a few ticks."""
        if role not in _DUTIES:
            raise ValueError(f"a role is 'gateway', 'base' or 'cell', not {role!r}")
        return Member(self._world, self._world.add_member(_DUTIES[role]), role)

    def owner_of(self, entity: Any) -> Member | None:
        """The cell on which an entity, or an id, is real. None while it is between two."""
        id = self._world.owner_of(entity if isinstance(entity, int) else entity.id)
        return Member(self._world, id, "cell") if id else None

    def set_links(self, **link: float) -> None:
        """The latency, jitter, loss, reorder and duplicate of every link between members."""
        if "bandwidth" in link:
            raise TypeError("the links between members have no bandwidth setting")
        links.check_settings(link)
        self._world.set_cluster_link(*links.as_tuple(link)[:5])

    def check(self) -> None:
        """Runs until nothing is on its way, and fails unless each entity has exactly one owner."""
        if violation := self._world.check_owners(True):
            raise AssertionError(violation)
