"""State that each cell has to itself, although the simulator's cells share one interpreter.

server/script/troupe.c swaps these attributes whenever another cell's turn comes. Read them afresh
each time: a reference that is kept, such as a bound method, stays with one cell.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

kept: list[tuple[object, str, Callable[[], object]]] = []


def keep(owner: object, **factories: Callable[[], object]) -> None:
    """Attributes of a module or an object, each with what makes it for a new cell."""
    kept.extend((owner, name, factory) for name, factory in factories.items())


def keep_whole(owner: object) -> None:
    """All the attributes of an object whose class takes no arguments."""
    keep(owner, __dict__=lambda: vars(type(owner)()))


cell = 0  # the id of the one whose state is in place; 0 outside a cluster
keep(sys.modules[__name__], cell=int)
# In a cluster, `visit(entity or cell, function, *arguments)` calls it with that one's in place.
visit: Any = None
