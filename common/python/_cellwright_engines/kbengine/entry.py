"""`kbemain.py`: KBEngine's hooks, behind the ones that the engine calls."""

from __future__ import annotations

import sys
from importlib import import_module

from _cellwright_host import importer
from cellwright import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_script: ModuleType | None = None


def hook(name: str, *arguments: object, absent: object = None) -> Any:
    """Calls one of the script's hooks, if it has it."""
    function = getattr(_script, name, None)
    return tasks.adopt(function(*arguments), None) if function else absent


def announce_reload() -> None:
    hook("onInit", True)
    hook("onReload")


def adapt(script: ModuleType | None, role: str) -> ModuleType:
    """A module with the script's names, in which the role's adaptor has the hooks that it needs."""
    global _script
    _script = script
    main = type(sys)("kbemain")
    setattr(main, "__getattr__", lambda name: getattr(_script, name))
    vars(main).update(import_module(f"{__package__}.{role}").MAIN_HOOKS)
    importer.on_forget[:] = [lambda: hook("onFinish")] if role == "client" else []
    return main
