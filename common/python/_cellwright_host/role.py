"""Which role this interpreter plays, and so which names `cellwright` has."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

name: str | None = None
native: ModuleType | None = None
# Whether this is a game's own interpreter, which has the wheel installed.
is_guest = "_cellwright_core" not in sys.builtin_module_names


def prepare(wanted: str) -> ModuleType:
    global name, native
    if native is None:
        module_name = f"_cellwright_{wanted}"
        if module_name not in sys.builtin_module_names and module_name not in sys.modules:
            raise RuntimeError(f"this program cannot run {wanted} scripts")
        name, native = wanted, __import__(module_name)
        if "cellwright" in sys.modules:
            export_to(vars(sys.modules["cellwright"]))
        if name == "cell":
            from cellwright.gameplay import host

            from . import placed

            host.install()
            placed.install()
        elif name == "client":
            from cellwright import client_entity

            client_entity.install()
        if name != "client":
            from cellwright.storage import host as storage

            storage.install()
    elif name != wanted:
        raise RuntimeError(f"an interpreter that ran {name} scripts cannot run {wanted} scripts")
    return native


def export_to(namespace: dict[str, Any]) -> None:
    for exported in native.__all__ if native else ():
        namespace[exported] = getattr(native, exported)
        if exported not in namespace["__all__"]:
            namespace["__all__"].append(exported)
