"""Notes between the base and the cell, and `globalData`, which is made of them."""

from __future__ import annotations

import sys

# `collections.abc` would import far more, in every interpreter.
from _collections_abc import MutableMapping

from . import per_cell, role

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import ModuleType
    from typing import Any

handlers: dict[str, Callable[[Any], object]] = {}
main: ModuleType | None = None
sender = 0  # in a cluster, the member whose note is being handled


def send(topic: str, value: object, what: str = "a note", about: int = 0, to: int = 0) -> int:
    """Has the other role call `handlers[topic](value)`, and returns in how many processes.

    In a cluster it goes to the member `to`, or else to the one with the entity `about`, or else to
    every base.
    """
    assert role.native
    count: int = role.native._sendNote((topic, value), what, about, to, False)
    return count


def send_to_peer(member: int, topic: str, value: object) -> None:
    """The same, for a member that has this role."""
    assert role.native
    role.native._sendNote((topic, value), "a note", 0, member, True)


def receive(delivery: tuple[tuple[str, Any], int]) -> None:
    global sender
    (topic, value), sender = delivery
    handlers[topic](value)


class GlobalData(MutableMapping):  # type: ignore[type-arg]
    """A dict that both roles have. When they write one key at once, the cell's write is the later.

    So the cell ignores what the base says of a key until the base has confirmed the cell's writes.
    A cluster puts the writes in order by itself.
    """

    def __init__(self) -> None:
        self._items: dict[Any, Any] = {}
        self._unconfirmed: dict[Any, int] = {}

    def __getitem__(self, key: Any) -> Any:
        return self._items[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"globalData({self._items!r})"

    def has_key(self, key: Any) -> bool:
        return key in self._items

    def __setitem__(self, key: Any, value: Any) -> None:
        self._share(key, {key: value})
        self._items[key] = value

    def __delitem__(self, key: Any) -> None:
        if key in self._items:
            self._share(key, {})
        del self._items[key]

    def _share(self, key: Any, entry: dict[Any, Any]) -> None:
        assert role.native
        what = f"globalData[{key!r}]"
        if role.native._shareGlobal(what, _plainest(key), *entry.values()):
            return
        if send("globalData", (key, entry), what) and role.name == "cell":
            self._unconfirmed[key] = self._unconfirmed.get(key, 0) + 1

    def _confirm(self, key: Any) -> None:
        self._unconfirmed[key] -= 1
        if not self._unconfirmed[key]:
            del self._unconfirmed[key]

    def _take(self, change: tuple[Any, dict[Any, Any]]) -> None:
        key, entry = change
        if role.name == "base":
            send("globalData confirmed", key)
        if key not in self._unconfirmed:
            self._apply(key, entry)

    def _apply(self, key: Any, entry: dict[Any, Any]) -> None:
        if entry:
            self._items.update(entry)
            _tell_main("onGlobalData", key, *entry.values())
        elif key in self._items:
            del self._items[key]
            _tell_main("onGlobalDataDel", key)


def _plainest(key: Any) -> Any:
    """One form for keys that are equal, such as 1, 1.0 and True."""
    if isinstance(key, tuple):
        return tuple(map(_plainest, key))
    is_whole = isinstance(key, bool) or isinstance(key, float) and key.is_integer()
    return int(key) if is_whole and abs(key) < 2**63 else key


def _tell_main(name: str, *arguments: object) -> None:
    if hook := getattr(main, name, None):
        hook(*arguments)


def _take_console_note(note: Any) -> None:
    from cellwright.console import base

    base.take_note(note)


def _take_saves_note(note: Any) -> None:
    from cellwright.saves import hosts

    hosts.take_note(note)


def _take_targets_note(note: Any) -> None:
    from cellwright.gameplay import targets

    targets.take_note(note)


handlers.update(console=_take_console_note, saves=_take_saves_note, targets=_take_targets_note)
_data = GlobalData()
per_cell.keep_whole(_data)
per_cell.keep(sys.modules[__name__], main=lambda: None)
handlers.update({"globalData": _data._take, "globalData confirmed": _data._confirm})


def global_data() -> GlobalData:
    return _data


def take_global(change: tuple[Any, dict[Any, Any]]) -> None:
    _data._apply(*change)


def share_all(_: None = None) -> None:
    _data.update(dict(_data))


def address_of(name: str) -> tuple[str, int]:
    """The host and port that this name last logged in from."""
    from cellwright import accounts

    login = accounts.loginOf(name)
    host, _, port = (login.address if login else ":0").rpartition(":")
    return host.strip("[]"), int(port)


def start(main_module: ModuleType | None) -> None:
    """Also shares what scripts stored while they were imported."""
    global main
    main = main_module
    share_all()


def reset(_: None = None) -> None:
    global main
    main = None
    _data._items.clear()
    _data._unconfirmed.clear()
