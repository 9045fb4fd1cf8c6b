"""Keeps what `cellwright.debug` draws, until it expires."""

from __future__ import annotations

import math
from collections import deque

import cellwright
from _cellwright_core import _report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from typing import Any

    Area = tuple[float, float, float, float]  # low X, low Z, high X, high Z
    Shape = dict[str, Any]

MAX_KEPT = 2000  # of the brief ones, and of those that last
MAX_SHOWN = 500
MAX_TEXT_LENGTH = 200
MAX_COLOUR_LENGTH = 40
MAX_MISTAKES = 10
# Of the latest frames, so that a few people can look at once.
KEPT_VIEWS = 8


def _meet(a: Area, b: Area) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def _locate(place: Any, space: int | None) -> tuple[float, float, int | None]:
    if isinstance(place, cellwright.Entity):
        place, space = place.position, space or place.spaceID
    x, _, z = place
    return float(x), float(z), space


class Board:
    def __init__(self) -> None:
        self.views: deque[tuple[int, Area]] = deque(maxlen=KEPT_VIEWS)
        self._time = math.nan
        self._brief: dict[Hashable, tuple[Area, Shape]] = {}  # drawn at `_time`, for that tick
        self._lasting: dict[Hashable, tuple[Area, Shape]] = {}
        self._is_overfull = False
        self._mistakes = 0

    def _expire(self) -> None:
        now = cellwright.time()
        if now != self._time:
            # A load can put the clock back.
            kept = self._lasting.items() if now > self._time else ()
            self._lasting = {key: each for key, each in kept if now <= each[1]["until"] + 1e-6}
            self._time, self._brief, self._is_overfull = now, {}, False

    def draw(self, kind: str, place: Any, detail: Any, colour: str, seconds: float, key: Hashable,
             space: int | None) -> None:
        try:
            self._expire()
            x, z, space = _locate(place, space)
            words = ""
            if kind == "circle":
                reach = abs(float(detail))
                numbers, area = [x, z, reach], (x - reach, z - reach, x + reach, z + reach)
            elif kind == "text":
                numbers, area, words = [x, z], (x, z, x, z), str(detail)[:MAX_TEXT_LENGTH]
            else:
                u, v, space = _locate(detail, space)
                numbers, area = [x, z, u, v], (min(x, u), min(z, v), max(x, u), max(z, v))
            if not math.isfinite(sum(numbers)) or not seconds >= 0:
                raise ValueError("a shape's numbers must be finite, and its seconds 0 or more")
            shape = {"kind": kind, "space": int(space or 1), "numbers": numbers, "text": words,
                     "colour": str(colour)[:MAX_COLOUR_LENGTH]}
            self.keep(shape, area, seconds, object() if key is None else key)
        except Exception as error:
            self._mistakes += 1
            if self._mistakes <= MAX_MISTAKES:
                _report(error, f"debug.{kind}")

    def keep(self, shape: Shape, area: Area, seconds: float, key: Hashable) -> None:
        self._brief.pop(key, None)
        self._lasting.pop(key, None)
        if seconds:
            shape["until"] = min(self._time + seconds, 1e300)
        elif not any(space == shape["space"] and _meet(view, area) for space, view in self.views):
            return
        kept = self._lasting if seconds else self._brief
        if len(kept) < MAX_KEPT:
            kept[key] = area, shape
        else:
            self._is_overfull = True

    def look(self, space: int, view: Area) -> None:
        if (space, view) in self.views:
            self.views.remove((space, view))
        self.views.append((space, view))

    def within(self, space: int, view: Area) -> tuple[list[Shape], bool]:
        """And whether some were left out."""
        self._expire()
        found = [shape for kept in (self._brief, self._lasting) for area, shape in kept.values()
                 if shape["space"] == space and _meet(view, area)]
        return found[:MAX_SHOWN], self._is_overfull or len(found) > MAX_SHOWN


class Recorder(Board):
    def __init__(self) -> None:
        super().__init__()
        self.shapes: list[Shape] = []

    def keep(self, shape: Shape, area: Area, seconds: float, key: Hashable) -> None:
        self.shapes.append(shape)


board = Board()
