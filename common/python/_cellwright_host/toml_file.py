"""Reading a TOML file however an editor saved it, and finding the line of each key."""

import re
import tomllib
from typing import Any

from .encoding import encoding_of, line_at

MAX_SIZE = 1 << 20
MAX_KEY_PARTS = 16  # tomllib takes the square of their number


# One that is never closed matches too, so that nothing is scanned twice.
_STRING_OR_COMMENT = "|".join((
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}',
    r"'''(?:[^']|'(?!''))*+'{0,5}",
    r'"(?:[^"\\\n]|\\.)*+"?',
    r"'[^'\n]*+'?",
    r"#[^\n]*",
))


class TomlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def _decode(data: bytes) -> str:
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = line_at(data, error.start)
        cause = f"byte 0x{data[error.start]:02x} is not {encoding.upper()}"
        raise TomlError(line, f"{cause}; save the file as UTF-8") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _check_key_parts(text: str) -> None:
    bare = re.sub(_STRING_OR_COMMENT, lambda found: "\n" * found[0].count("\n"), text, flags=re.S)
    if key := re.search(rf"(?:\.[^.=,\n]*+){{{MAX_KEY_PARTS}}}", bare):
        line = bare.count("\n", 0, key.start()) + 1
        raise TomlError(line, f"a dotted key may have at most {MAX_KEY_PARTS} parts")


def _key_lines(text: str) -> dict[str, int]:
    """tomllib keeps no positions, so this looks for where each table and key starts a line."""
    lines: dict[str, int] = {}
    table = ""
    for number, line in enumerate(text.split("\n"), 1):
        bare = re.sub(r"""[\s"']""", "", line)
        if bare.startswith("["):
            table = bare.lstrip("[").partition("]")[0] + "."
            lines.setdefault(table[:-1], number)
        elif "=" in bare and not bare.startswith("#"):
            lines.setdefault(table + bare.partition("=")[0], number)
    return lines


def _name_character(text: str, line: int, column: int) -> str:
    """Pasted quotes and blanks look like the right ones, so the column alone is no help."""
    import unicodedata

    found = text.split("\n")[line - 1][column - 1:column]
    if not found or found.isascii() and found.isalnum():
        return ""
    if found.isascii() and found.isprintable():
        return f", where it has {found!r}"
    return f", where it has U+{ord(found):04X} ({unicodedata.name(found, 'unprintable').lower()})"


def read(path: str) -> tuple[dict[str, Any], dict[str, int]]:
    """The file's tables, and the lines of their dotted keys."""
    try:
        with open(path, "rb") as stream:
            data = stream.read(MAX_SIZE + 1)
    except OSError as error:
        raise TomlError(0, f"cannot read it: {error.strerror}") from None
    if len(data) > MAX_SIZE:
        raise TomlError(0, f"the file is larger than {MAX_SIZE:,} bytes")
    text = _decode(data)
    _check_key_parts(text)
    try:
        return tomllib.loads(text), _key_lines(text)
    except RecursionError:
        raise TomlError(0, "a value is nested too deeply") from None
    except ValueError as error:
        place = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
        if place:
            line, column = int(place[2]), int(place[3])
            cause = f"{place[1]} at column {column}{_name_character(text, line, column)}"
            raise TomlError(line, f"not valid TOML: {cause}") from None
        raise TomlError(text.rstrip().count("\n") + 1, f"not valid TOML: {error}") from None
