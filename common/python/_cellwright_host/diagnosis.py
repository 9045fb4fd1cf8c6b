"""Saying where and why a script could not be imported."""

import os

from _cellwright_core import ScriptTimeout

from .encoding import encoding_of, line_at


def locate(error: BaseException, script: str, scripts_folder: str) -> tuple[str, int, str]:
    """The file, the line and the cause. The file is the world's own, nearest to the fault."""
    file, line = os.path.abspath(script), 0
    inside = os.path.join(os.path.abspath(scripts_folder), "")
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename.startswith(inside):
            file, line = frame.tb_frame.f_code.co_filename, frame.tb_lineno or 0
        frame = frame.tb_next

    if isinstance(error, SyntaxError) and (error.filename or "").startswith(inside):
        file, line = error.filename or file, max(error.lineno or 0, 0)
        return (file, *(_encoding_fault(file) or (line, f"{type(error).__name__}: {error.msg}")))
    if isinstance(error, (SyntaxError, ValueError)) and "null bytes" in str(error):
        hint = "a module that this line imports has NUL bytes; if it is UTF-16, save it as UTF-8"
        return (file, *(_encoding_fault(file) or (line, hint)))
    return file, line, _describe(error)


def _describe(error: BaseException) -> str:
    if isinstance(error, ScriptTimeout):
        return "importing the scripts took too long, and was stopped here"
    try:
        text = str(error)
    except Exception:
        text = "(its message could not be formatted)"
    return f"{type(error).__name__}: {text[:1000]}" if text else type(error).__name__


def _encoding_fault(file: str) -> tuple[int, str] | None:
    try:
        with open(file, "rb") as stream:
            source = stream.read()
    except OSError:
        return None
    return fault_in(source)


def fault_in(source: bytes) -> tuple[int, str] | None:
    """The line and the cause, if a script is not saved in a way that Python reads."""
    if encoding_of(source) != "utf-8":
        return 1, "the file is encoded as UTF-16 or UTF-32; save it as UTF-8"
    if b"\0" in source:
        return line_at(source, source.index(b"\0")), "the file has a NUL byte"
    if any(b"coding" in line and line.startswith(b"#") for line in source.splitlines()[:2]):
        return None
    try:
        source.decode()
    except UnicodeDecodeError as error:
        line = line_at(source, error.start)
        return line, f"byte 0x{source[error.start]:02x} is not UTF-8; save the file as UTF-8"
    return None


def needs_other_engine(error: BaseException) -> bool:
    """Whether a BigWorld or KBEngine script may have failed for want of that engine."""
    if isinstance(error, AttributeError):
        names = ("cellwright", "KBEngine", "Math")
        return any(str(error).startswith(f"module '{name}' ") for name in names)
    return isinstance(error, ImportError)
