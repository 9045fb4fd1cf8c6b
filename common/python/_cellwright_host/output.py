"""Sending what scripts log, and perhaps what they print, to the server's log."""

import io
import logging
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

INFO, WARNING, ERROR = range(3)  # as in common/core/log.h
# An entry holds 16 KiB, and a character takes up to four bytes.
PIECE_LENGTH = 4000

Write = Callable[[int, bytes], None]


def _write_all(write: Write, level: int, text: str) -> None:
    for start in range(0, len(text), PIECE_LENGTH):
        piece = text[start:start + PIECE_LENGTH].replace("\0", "\\x00")
        write(level, piece.encode(errors="backslashreplace"))


class Handler(logging.Handler):
    def __init__(self, write: Write) -> None:
        super().__init__()
        self._write = write
        self.setFormatter(logging.Formatter("%(name)s: %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        level = (record.levelno >= logging.WARNING) + (record.levelno >= logging.ERROR)
        try:
            _write_all(self._write, level, self.format(record))
        except Exception:
            self.handleError(record)


class Lines(io.RawIOBase):
    """Under a line-buffered stream, it makes an entry of each `print`."""

    def __init__(self, write: Write, level: int) -> None:
        self._write, self._level = write, level

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        text = bytes(data).decode(errors="backslashreplace").strip("\n")
        _write_all(self._write, self._level, text)
        return len(data)


def _stream(write: Write, level: int) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(Lines(write, level), 1 << 20), "utf-8",
                            "backslashreplace", line_buffering=True)


def route(write: Write, takes_prints: bool) -> None:
    root = logging.getLogger()
    if any(isinstance(each, Handler) for each in root.handlers):
        return
    root.addHandler(Handler(write))
    root.setLevel(logging.INFO)
    if not takes_prints:
        return

    def report(where: str, details: Any) -> None:
        lines = traceback.format_exception(details.exc_type, details.exc_value,
                                           details.exc_traceback)
        if details.exc_type is not SystemExit:
            _write_all(write, ERROR, f"{where} failed\n{''.join(lines)}")

    sys.stdout, sys.stderr = _stream(write, INFO), _stream(write, WARNING)
    sys.unraisablehook = lambda details: report("a finaliser", details)
    threading.excepthook = lambda details: report("a thread", details)
