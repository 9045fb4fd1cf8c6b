"""Showing what players and scripts wrote, so that it cannot pass for anything else."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

MAX_CELL_LENGTH = 2000


def printable(text: str) -> str:
    """One line, in which control characters and the like are escaped."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def shortened(text: str) -> str:
    excess = len(text) - MAX_CELL_LENGTH
    return text if excess <= 0 else f"{text[:MAX_CELL_LENGTH]}... ({excess:,} more characters)"


def table(rows: Iterable[Sequence[object]]) -> str:
    """Lines up rows of equal length in columns."""
    cells = [[printable(shortened(str(cell))) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def suggestion(wrong: str, names: Iterable[str]) -> str:
    by_lower = {name.lower(): name for name in names}
    matches = get_close_matches(wrong[:100].lower(), by_lower, 1)
    return f"; did you mean {by_lower[matches[0]]!r}?" if matches else ""


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
