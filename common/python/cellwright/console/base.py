"""What commands need of the base. `ask` runs on the cell, and each task in TASKS on the base."""

import itertools
from collections.abc import Callable
from typing import Any

import cellwright
from _cellwright_host import shared
from cellwright.tasks import Future, run_callback

from .profiling import Profile, Row

_numbers = itertools.count(1)
_asked: dict[int, Future] = {}


def ask(task: Callable[..., object], *arguments: object) -> Future:
    """Its result is None if the world has no base."""
    number, answer = next(_numbers), Future()
    if shared.send("console", (number, task.__name__, arguments)):
        _asked[number] = answer
    else:
        answer.set_result(None)
    return answer


def take_note(note: tuple[int, str | None, Any]) -> None:
    number, task, content = note
    if task is None:
        _asked.pop(number).set_result(content)
        return
    result = None
    try:
        result = TASKS[task](*content)
    finally:
        shared.send("console", (number, None, result))


def _proxies() -> list[Any]:
    return [each for each in cellwright.entities.values() if getattr(each, "hasClient", False)]


def list_players() -> list[tuple[str, int, str]]:
    return [(each.loginName, each.id, each.className) for each in _proxies()]


def kick(name: str, reason: str) -> bool:
    found = [each for each in _proxies() if each.loginName == name]
    for each in found:
        each.disconnect(reason)
    return bool(found)


def warn(seconds: int, text: str) -> None:
    for each in _proxies():
        if hook := getattr(each, "onDrain", None):
            run_callback(hook, f"{each.className} {each.id}: onDrain", seconds, text)


def start_profile() -> None:
    Profile()


def stop_profile() -> list[Row]:
    return Profile.running.stop() if Profile.running else []


_ALL: tuple[Callable[..., object], ...] = list_players, kick, warn, start_profile, stop_profile
TASKS = {each.__name__: each for each in _ALL}
