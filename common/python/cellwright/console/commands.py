"""What a command is, and how they are found."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., object])

_MARK = "isConsoleCommand"


class CommandError(Exception):
    """The command cannot be done. The operator sees the message, and no traceback is logged."""


@dataclass
class Result:
    """Text for people, and JSON-like data for `--json` and other programs."""

    text: str
    data: Any = None


def command(function: Function) -> Function:
    """Makes a module's function a command. Its docstring is its help."""
    setattr(function, _MARK, True)
    return function


def find_all() -> dict[str, FunctionType]:
    """A world's commands replace ours. With no registry, a reload or a new Sim leaves none over."""
    found: dict[str, FunctionType] = {}
    names = [name for name in sys.modules if name.partition(".")[0] not in sys.stdlib_module_names]
    for name in sorted(names, key=lambda name: not name.startswith("cellwright.")):
        for each in list(getattr(sys.modules[name], "__dict__", {}).values()):
            if type(each) is FunctionType and _MARK in vars(each) and each.__module__ == name:
                found[each.__name__] = each
    return found
