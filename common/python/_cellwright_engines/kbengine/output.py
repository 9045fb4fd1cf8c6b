"""`scriptLogType`: the level of what scripts print from then on."""

from __future__ import annotations

import sys

from _cellwright_host import role

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOG_TYPE_NORMAL, LOG_TYPE_INFO, LOG_TYPE_ERR, LOG_TYPE_DBG, LOG_TYPE_WAR = range(5)
_LABELS = ("", "info: ", "error: ", "debug: ", "warning: ")


class LabelledStream:
    def __init__(self, stream: Any) -> None:
        self.stream, self.label, self.is_in_line = stream, "", False

    def write(self, text: str) -> int:
        if text:
            self.stream.write(text if self.is_in_line else self.label + text)
            self.is_in_line = not text.endswith("\n")
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def scriptLogType(logType: int) -> None:
    if logType not in range(len(_LABELS)):
        raise ValueError(f"{logType!r} is not one of the LOG_TYPE constants")
    if role.is_guest:
        return  # the game's own lines would be labelled too
    stream = sys.stdout
    labelled = stream if isinstance(stream, LabelledStream) else LabelledStream(stream)
    labelled.label = _LABELS[logType]
    setattr(sys, "stdout", labelled)


def restore() -> None:
    stream: Any = sys.stdout
    if isinstance(stream, LabelledStream):
        sys.stdout = stream.stream
