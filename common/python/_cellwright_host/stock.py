"""The package `stock`: one role's stock scripts, and the common ones."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class Aliases:
    """The last resort of `import Door`: the very module that `import stock.Door` gives."""

    def __init__(self, folders: list[str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        paths = (os.path.join(folder, f"{name}.py") for folder in self.folders)
        if path is not None or not any(map(os.path.isfile, paths)):
            return None
        loader: Any = self
        return ModuleSpec(name, loader)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = _import(module.__name__)


def search_folders(scripts: str | None, role: str) -> list[str]:
    names = (role, "common")
    return [os.path.abspath(os.path.join(scripts, name)) for name in names] if scripts else []


def declares(scripts: str | None, file: str) -> bool:
    """Whether a definition is one of those that go with stock's scripts."""
    definitions = os.path.join(scripts or "", "..", "..", "defs", "stock")
    return bool(scripts) and os.path.abspath(definitions) == os.path.dirname(os.path.abspath(file))


def install(folders: list[str]) -> None:
    package = type(sys)("stock")
    package.__spec__ = ModuleSpec("stock", None, is_package=True)
    package.__path__ = package.__spec__.submodule_search_locations = folders
    sys.modules["stock"] = package
    sys.meta_path.append(Aliases(folders))


def forget() -> None:
    for finder in [each for each in sys.meta_path if isinstance(each, Aliases)]:
        sys.meta_path.remove(finder)
        for name, module in list(sys.modules.items()):
            if getattr(module, "__dict__", {}).get("__name__", "").partition(".")[0] == "stock":
                del sys.modules[name]


def _import(name: str) -> ModuleType:
    __import__(f"stock.{name}")
    return sys.modules[f"stock.{name}"]


def import_script(path: str) -> ModuleType:
    return _import(os.path.basename(path).removesuffix(".py"))


def mix(own: type, parent: type) -> type:
    """A class like `own`, as if it had derived from `parent`."""
    uninherited = ("__module__", "__doc__", "classnames")
    body = {name: value for name, value in vars(own).items() if name in uninherited}
    return type(own)(own.__name__, (own, parent), body)


def mix_player(module: ModuleType | None, name: str, parent: type) -> None:
    player = getattr(module, f"Player{name}", None)
    if isinstance(player, type) and not issubclass(player, parent):
        setattr(module, f"Player{name}", mix(player, parent))
