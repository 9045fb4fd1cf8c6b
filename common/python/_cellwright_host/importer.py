"""Putting a world's folders on sys.path, importing its scripts, and forgetting them again."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

from . import stock
from .role import is_guest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

RESERVED_NAMES = sys.stdlib_module_names | {"cellwright", "BigWorld", "KBEngine", "Math"}
_IMPORT_MACHINERY = ("importlib", "_frozen_importlib")

# The open world's folder of scripts, and what sys.path and sys.modules held before it.
_opened: tuple[str, list[str], set[str]] | None = None
# During a reload, the modules whose namespaces are to be used again.
retired: dict[str, ModuleType] = {}
on_forget: list[Callable[[], object]] = []  # the open world's last hooks


class Folders:
    """Stands in for sys.path where that is a game's. One comes before the game's folders, and
    answers only the world's own imports; another comes last, and answers anyone."""

    def __init__(self, folders: list[str], is_first: bool) -> None:
        self.folders, self.is_first = folders, is_first

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if path is not None or name in RESERVED_NAMES or (self.is_first and not _is_world_asking()):
            return None
        return PathFinder.find_spec(name, self.folders)


def _is_world_asking() -> bool:
    """The loader asks on the world's behalf."""
    frame = sys._getframe(2)
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(_IMPORT_MACHINERY):
        frame = frame.f_back
    own = (os.path.dirname(__file__), _opened[0]) if _opened else ()
    return frame.f_code.co_filename.startswith(own)


def scripts_folder() -> str:
    if _opened is None:
        raise RuntimeError("no world is open")
    return os.path.dirname(_opened[0])


def search_folders(role: str, dialect: str, scripts: str, role_folder: str) -> list[str]:
    own = [role_folder]
    shared = ["common"]
    if dialect != "cellwright":
        own += [os.path.join(role_folder, name) for name in ("interfaces", "components")]
        shared += ["data", "user_type"] + ([] if role == "client" else ["server_common", ""])
    folders = own + [os.path.join(scripts, name) for name in shared]
    return [os.path.abspath(folder) for folder in folders if os.path.isdir(folder)]


def open_world(scripts: str, folders: list[str]) -> None:
    global _opened
    forget()
    _opened = os.path.join(os.path.abspath(scripts), ""), sys.path[:], set(sys.modules)
    add_folders(folders)


def add_folders(folders: list[str]) -> None:
    if is_guest:
        sys.meta_path[:] = [Folders(folders, True), *sys.meta_path, Folders(folders, False)]
        return
    # After the standard library, which a script must not replace, and before installed packages.
    installed = (i for i, entry in enumerate(sys.path) if entry.endswith("-packages"))
    index = next(installed, len(sys.path))
    sys.path[index:index] = [folder for folder in folders if folder not in sys.path[:index]]


def blank_module(name: str) -> ModuleType:
    module = retired.pop(name, None) or type(sys)(name)
    vars(module).clear()
    type(sys).__init__(module, name)
    return module


def import_script(path: str) -> ModuleType:
    """Imports it under its own name, or under another where a different module has that name."""
    path = os.path.abspath(path)
    name = os.path.basename(path).removesuffix(".py")
    is_taken = name in sys.modules and getattr(sys.modules[name], "__file__", None) != path
    if is_taken or name in RESERVED_NAMES:
        name = f"_world_{name}"
    if name in sys.modules:
        return sys.modules[name]

    loader = SourceFileLoader(name, path)
    module = blank_module(name)
    module.__spec__ = ModuleSpec(name, loader, origin=path)
    module.__loader__, module.__file__, module.__package__ = loader, path, ""
    sys.modules[name] = module
    try:
        loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise
    return module


def _is_under(module: object, folder: str) -> bool:
    attributes = getattr(module, "__dict__", {})
    places = [attributes.get("__file__"), *attributes.get("__path__", ())]
    return any(isinstance(place, str) and place.startswith(folder) for place in places)


def world_modules() -> dict[str, ModuleType]:
    """The world's own and stock's, each under its one true name."""
    if _opened is None:
        return {}
    scripts, _, old_modules = _opened
    return {
        name: module
        for name, module in list(sys.modules.items())
        if name not in old_modules and getattr(module, "__dict__", {}).get("__name__") == name
        if name.startswith("stock.") or _is_under(module, scripts)
    }


def belongs_to_world(name: str) -> bool:
    """Whether `import name` gives a module that `forget` drops."""
    from importlib.util import find_spec

    name = name.partition(".")[0]
    is_by_hand = name in sys.modules and not getattr(sys.modules[name], "__spec__", None)
    if _opened is None or name in _opened[2] or is_by_hand or not (spec := find_spec(name)):
        return False
    places = [spec.origin or "", *(spec.submodule_search_locations or ())]
    is_stock = "stock" in sys.modules and (
        spec.name.partition(".")[0] == "stock" or isinstance(spec.loader, stock.Aliases)
    )
    return is_stock or name == "KBEngine" or any(each.startswith(_opened[0]) for each in places)


def _forget_adaptor() -> None:
    """Its modules hold state of the world."""
    if output := sys.modules.get("_cellwright_engines.kbengine.output"):
        output.restore()
    for name in list(sys.modules):
        if name == "KBEngine" or name.startswith("_cellwright_engines"):
            del sys.modules[name]


def forget() -> None:
    global _opened
    if _opened is None:
        return
    while on_forget:
        try:
            on_forget.pop()()
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
    (scripts, old_path, old_modules), _opened = _opened, None
    new = [name for name in list(sys.modules) if name not in old_modules]
    for name in [name for name in new if _is_under(sys.modules[name], scripts)]:
        del sys.modules[name]
    _forget_adaptor()
    stock.forget()
    if is_guest:
        sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, Folders)]
    else:
        sys.path[:] = old_path
    for folder in list(sys.path_importer_cache):
        if os.path.join(folder, "").startswith(scripts):
            del sys.path_importer_cache[folder]
    if "linecache" in sys.modules:
        sys.modules["linecache"].clearcache()
