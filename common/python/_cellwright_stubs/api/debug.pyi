from collections.abc import Hashable
from contextlib import AbstractContextManager
from typing import Any

from . import Entity, _Point

# inspector.md
isWatched: bool
"""Whether an inspector shows shapes now."""
def line(
    start: Entity | _Point, end: Entity | _Point, *, colour: str = "", seconds: float = 0,
    key: Hashable = None, space: int | None = None,
) -> None:
    """Draws a line on the inspector's map. Each place is a position or an entity."""
def box(
    corner: Entity | _Point, opposite: Entity | _Point, *, colour: str = "", seconds: float = 0,
    key: Hashable = None, space: int | None = None,
) -> None:
    """Draws a box whose sides lie along the axes."""
def circle(
    centre: Entity | _Point, radius: float, *, colour: str = "", seconds: float = 0,
    key: Hashable = None, space: int | None = None,
) -> None:
    """Draws a circle."""
def text(
    place: Entity | _Point, words: object, *, colour: str = "", seconds: float = 0,
    key: Hashable = None, space: int | None = None,
) -> None:
    """Shows up to 200 characters."""
def recording() -> AbstractContextManager[list[dict[str, Any]]]:
    """For `with`, in a test: gives a list of every shape that is drawn meanwhile."""
