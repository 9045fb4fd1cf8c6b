"""The figures of docs/limits.md. Tests name a row, and never repeat its figure."""

import contextlib
import pathlib
import re
from unittest import mock

ROOT = pathlib.Path(__file__).resolve().parents[4]
_TEXT = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| (?!What \|)(.*?) \| (.*?) \|", _TEXT)
_UNITS = {None: 1, " KiB": 1 << 10, " MiB": 1 << 20}


def limit(row):
    digits, unit = re.match(r"(\d+(?:,\d{3})*)( [KM]iB)?", dict(ROWS)[row]).groups()
    return int(digits.replace(",", "")) * _UNITS[unit]


def setting(row):
    """The name of the setting that gives that limit."""
    return re.match(r"`(.*?)`", dict(ROWS)[row])[1]


@contextlib.contextmanager
def lowered(row, module, name, small):
    """Checks that the module's constant is that limit, and makes it cheap to reach."""
    assert getattr(module, name) == limit(row), f"{name} differs from the page"
    with mock.patch.object(module, name, small):
        yield small
