"""Which of a world's files may be shipped, and the list of those that will be."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from .. import Problem
from .sources import Sources, is_inside

_SERVER_FOLDERS = ("cell", "base", "server_common", "db", "login", "interface", "logger", "service",
                   "bot", "bots", "entity_defs", "component_defs", "user_data_object_defs")
_DATA_FILES = ("server.key", "admin.token", "admin.address", "console.history", "store.sqlite")
_LEVEL_SUFFIXES = (".map", ".ent", ".bsp", ".tmx", ".tmj")
_TILED_JSON = re.compile(rb'"type"\s*:\s*"map"')
_LITTER = ("__pycache__", "node_modules")


def _holds(folder: str, *names: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


class Contents:
    def __init__(self, sources: Sources, secrets: list[str], out: str) -> None:
        self.sources = sources
        self.copies: dict[str, str] = {}  # by name in the pack, the path to copy
        self.problems: list[Problem] = []
        private = [os.path.join(sources.scripts, name) for name in _SERVER_FOLDERS]
        private += [os.path.join(sources.root, name) for name in ("defs", "tests", "res/server")]
        private += [os.path.join(sources.root, "world.toml"), *secrets, out]
        private += [os.path.join(sources.scripts, "entities.xml")]
        private += [os.path.join(sources.scripts, "components.xml")]
        if sources.stock_scripts:
            private += [os.path.join(sources.stock_scripts, name) for name in ("cell", "base")]
        self.private = {os.path.realpath(path) for path in private if path != sources.client}

    def report(self, path: str, message: str, is_error: bool = False, line: int = 0) -> None:
        is_near = is_inside(path, os.getcwd())
        self.problems.append((is_error, os.path.relpath(path) if is_near else path, line, message))

    def is_private(self, path: str) -> bool:
        """Whether it is the server's, or is a link to what is."""
        real = os.path.realpath(path)
        is_data = os.path.basename(real).startswith(_DATA_FILES)
        return is_data or any(is_inside(real, each) for each in self.private)

    def walk(self, folder: str, skips: Callable[[str], bool] = lambda _: False) -> Iterator[str]:
        """The ordinary files, without hidden ones, the server's, or a server's data folder."""
        seen = set()

        def fail(error: OSError) -> None:
            raise error

        for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
            seen.add(os.path.realpath(parent))
            folders.sort()
            for name in folders[:]:
                path = os.path.join(parent, name)
                is_loop = os.path.islink(path) and os.path.realpath(path) in seen and is_inside(
                    os.path.realpath(parent), os.path.realpath(path))
                if (name.startswith(".") or name in _LITTER or is_loop or self.is_private(path)
                        or _holds(path, *_DATA_FILES) or skips(path)):
                    folders.remove(name)
            for name in sorted(files):
                path = os.path.join(parent, name)
                if not name.startswith(".") and not name.endswith("~") and os.path.isfile(path):
                    if not self.is_private(path) and not skips(path):
                        yield path

    def add(self, path: str) -> None:
        self.copies[self.sources.name_in_pack(path)] = path

    def add_assets(self, folder: str) -> str:
        """Returns the folder's name in the pack."""
        root, scripts = self.sources.root, self.sources.scripts
        name = os.path.relpath(folder, root) if is_inside(folder, root) else "assets"
        real = os.path.realpath(folder)

        def skips(path: str) -> bool:
            if not is_inside(os.path.realpath(path), real):
                self.report(path, "this link is left out, since it leads out of the assets")
                return True
            # Where the assets' folder also holds the scripts, those are chosen by their imports.
            return is_inside(scripts, folder) and path.endswith((".py", ".pyc"))

        for path in self.walk(folder, skips) if os.path.isdir(folder) else ():
            self.copies[os.path.normpath(os.path.join(name, os.path.relpath(path, folder)))] = path
        return name

    def find_levels(self) -> list[str]:
        """Scripts may load any level by its name."""
        def is_foreign(path: str) -> bool:
            return (_holds(path, "world.toml", "defs/entities.xml", "CMakeCache.txt", "pyvenv.cfg")
                    or os.path.basename(path) == "autosave"
                    or not is_inside(os.path.realpath(path), root))

        def is_level(path: str) -> bool:
            if not path.lower().endswith(".json"):
                return path.lower().endswith(_LEVEL_SUFFIXES)
            with open(path, "rb") as stream:
                return bool(_TILED_JSON.search(stream.read(1 << 26)))

        root = os.path.realpath(self.sources.root)
        return [path for path in self.walk(self.sources.root, is_foreign) if is_level(path)]

    def add_level(self, path: str, files_of: Callable[[bytes], list[str]], is_main: bool) -> None:
        try:
            files = [os.path.abspath(each) for each in files_of(os.fsencode(path))]
        except ValueError as error:
            self.report(path, f"this level cannot be shipped: {error}", is_main)
            return
        for file in files:
            if not is_inside(file, self.sources.root) or self.is_private(file):
                message = f"this level cannot be shipped, since {file} is "
                message += "the server's" if self.is_private(file) else "outside the world's folder"
                self.report(path, message, is_main)
                return
        for file in files:
            self.add(file)
