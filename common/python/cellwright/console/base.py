"""What commands need of the base. `ask` runs on the cell, and each task in TASKS on the base."""

import itertools
from collections.abc import Callable
from typing import Any

import cellwright
from _cellwright_host import scheduler, shared
from cellwright.tasks import Future, run_callback

from . import base_parts
from .profiling import Profile, Row

PATIENCE_SECONDS = 10  # for a base of a cluster, which may have failed

_numbers = itertools.count(1)
# Each has its future, the answers so far, and how many bases were asked.
_asked: dict[int, tuple[Future, list[Any], int]] = {}


def ask(task: Callable[..., object], *arguments: object) -> Future:
    """Its result is None if the world has no base. Several bases' lists are joined."""
    number, answer = next(_numbers), Future()
    if bases := shared.send("console", (number, task.__name__, arguments)):
        _asked[number] = answer, [], bases
        scheduler.after(PATIENCE_SECONDS, lambda: _finish(number))
    else:
        answer.set_result(None)
    return answer


def _finish(number: int) -> None:
    if number in _asked:
        answer, results, _ = _asked.pop(number)
        lists = [each for each in results if isinstance(each, list)]
        answer.set_result([row for each in lists for row in each] if lists else any(results))


def take_note(note: tuple[int, str | None, Any]) -> None:
    number, task, content = note
    if task is None:
        if number in _asked:
            _, results, bases = _asked[number]
            results.append(content)
            if len(results) == bases:
                _finish(number)
        return
    result = None
    try:
        result = TASKS[task](*content)
    finally:
        shared.send("console", (number, None, result), to=shared.sender)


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
TASKS = {each.__name__: each for each in _ALL + base_parts.TASKS}
