"""Components. One keeps no declared state: its members are its owner's, named "slot.member"."""

from __future__ import annotations

from . import callbacks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TIMER_TAG = "@component"


class ComponentRemote:
    """The part of a mailbox, or of some clients, that reaches one component."""

    __slots__ = ("_remote", "_slot")

    def __init__(self, remote: Any, slot: str) -> None:
        self._remote, self._slot = remote, slot

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._remote, f"{self._slot}.{name}")

    def __repr__(self) -> str:
        return f"<{self._slot} of {self._remote!r}>"


class OwnersRemote:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, component: EntityComponent | None, owner: type | None = None) -> Any:
        if component is None:
            return self
        remote = getattr(component._owner, self.name)
        return None if remote is None else ComponentRemote(remote, component._slot)


class EntityComponent:
    """The base of every component's class."""

    __slots__ = ("_owner", "_slot")
    _owner: Any
    _slot: str

    base = OwnersRemote()
    cell = OwnersRemote()
    client = OwnersRemote()
    ownClient = OwnersRemote()
    allClients = OwnersRemote()
    otherClients = OwnersRemote()

    @property
    def owner(self) -> Any:
        return self._owner

    _task_owner = owner  # its tasks end with its entity

    @property
    def ownerID(self) -> int:
        return int(self._owner.id)

    @property
    def name(self) -> str:
        return self._slot

    @property
    def className(self) -> str:
        return type(self).__name__

    @property
    def isDestroyed(self) -> bool:
        return bool(self._owner.isDestroyed)

    def clientEntity(self, entityID: int) -> ComponentRemote:
        return ComponentRemote(self._owner.clientEntity(entityID), self._slot)

    def addTimer(self, start: float, repeat: float = 0, userData: object = 0) -> int:
        return int(self._owner.addTimer(start, repeat, (_TIMER_TAG, self._slot, userData)))

    def delTimer(self, timerID: int) -> bool:
        return bool(self._owner.delTimer(timerID))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._slot} of {self._owner!r}>"


def start(entity: Any) -> None:
    """Takes the engine's call of `__init__`."""
    components = callbacks.components_of(entity)

    def attach(component: EntityComponent) -> None:
        if not entity.isDestroyed:
            callbacks.call(component, "onAttached", entity)

    steps: list[callbacks.Step] = [(type(each).__init__, each) for each in (*components, entity)]
    callbacks.run_all(steps + [(attach, each) for each in components])


def stop(entity: Any, callback: str) -> None:
    """Takes the engine's last call of an entity."""
    components = callbacks.components_of(entity)
    steps: list[callbacks.Step] = [(callbacks.call, c, "onDetached", entity) for c in components]
    callbacks.run_all([*steps, (callbacks.tell, entity, callback)])


def ring(entity: Any, timer: int, user_data: Any) -> None:
    """Takes the engine's call of `onTimer`, which goes only to whoever set the timer."""
    if type(user_data) is tuple and len(user_data) == 3 and user_data[0] == _TIMER_TAG:
        callbacks.call(getattr(entity, user_data[1]), "onTimer", timer, user_data[2])
    else:
        callbacks.call(entity, "onTimer", timer, user_data)
