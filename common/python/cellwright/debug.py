"""Shapes that cell scripts draw on the inspector's map. See docs/inspector.md.

While nobody looks, each function returns at once. None of them raises, so that opening the
inspector cannot change what a game does: a mistake goes to the log.
"""

from __future__ import annotations

from contextlib import contextmanager

from _cellwright_host import shapes as _shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator
    from typing import Any

__all__ = ["box", "circle", "isWatched", "line", "recording", "text"]

# Whether an inspector shows shapes now. Read it as `debug.isWatched`, to skip costly arguments.
isWatched = False


def line(start: Any, end: Any, *, colour: str = "", seconds: float = 0, key: Hashable = None,
         space: int | None = None) -> None:
    """Each place is a position or an entity."""
    if isWatched:
        _shapes.board.draw("line", start, end, colour, seconds, key, space)


def box(corner: Any, opposite: Any, *, colour: str = "", seconds: float = 0, key: Hashable = None,
        space: int | None = None) -> None:
    """Its sides lie along the axes."""
    if isWatched:
        _shapes.board.draw("box", corner, opposite, colour, seconds, key, space)


def circle(centre: Any, radius: float, *, colour: str = "", seconds: float = 0,
           key: Hashable = None, space: int | None = None) -> None:
    """The radius is in metres."""
    if isWatched:
        _shapes.board.draw("circle", centre, radius, colour, seconds, key, space)


def text(place: Any, words: object, *, colour: str = "", seconds: float = 0, key: Hashable = None,
         space: int | None = None) -> None:
    """Shows `str(words)`, up to 200 characters."""
    if isWatched:
        _shapes.board.draw("text", place, words, colour, seconds, key, space)


@contextmanager
def recording() -> Iterator[list[dict[str, Any]]]:
    """For tests: gives a list of every shape that is drawn meanwhile."""
    global isWatched
    before = isWatched, _shapes.board
    isWatched, _shapes.board = True, (recorder := _shapes.Recorder())
    try:
        yield recorder.shapes
    finally:
        isWatched, _shapes.board = before
