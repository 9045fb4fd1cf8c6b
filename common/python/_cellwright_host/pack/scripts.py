"""Finding the shared modules that a client's scripts may import, without running any."""

from __future__ import annotations

import ast
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator

from .. import importer, stock
from .contents import Contents
from .sources import is_inside


def _with_packages(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]


def _is_import_call(node: ast.Call) -> bool:
    function = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
    return function in ("__import__", "import_module")


class Scripts:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        sources = contents.sources
        folders = importer.search_folders("client", sources.dialect, sources.scripts,
                                          sources.client)
        self.own = [sources.client]
        shared = [(each, "") for each in folders if not is_inside(each, sources.client)]
        if sources.stock_scripts:
            client, common = stock.search_folders(sources.stock_scripts, "client")
            self.own.append(client)
            shared += [(common, ""), (common, "stock.")]
        # What has yet to be named: modules by their dotted names, other files by their last part.
        self.unnamed: dict[str, list[str]] = defaultdict(list)
        self.packages: dict[str, str] = {}  # of each shared module, by its path
        for folder, prefix in shared:
            for path in contents.walk(folder) if os.path.isdir(folder) else ():
                self._index(path, prefix + os.path.relpath(path, folder))
        self.pending: list[str] = []

    def _index(self, path: str, relative: str) -> None:
        if path.endswith(".py"):
            name = relative.removesuffix(".py").replace(os.sep, ".")
            self.packages[path] = name.rpartition(".")[0]
            self.unnamed[name.removesuffix(".__init__")].append(path)
        else:
            self.unnamed[os.path.basename(path)].append(path)

    def name(self, name: str) -> None:
        for each in _with_packages(name):
            self.pending += self.unnamed.pop(each, [])

    def _follow_from(self, path: str, node: ast.ImportFrom) -> None:
        package = self.packages.get(path, "").split(".")
        above = package[:len(package) - node.level + 1] if node.level else []
        module = ".".join(filter(None, [*above, node.module]))
        self.name(module)
        for alias in node.names:
            self.name(f"{module}.{alias.name}")
            if alias.name == "*":  # the package's __all__ may list any of its modules
                for name in [each for each in self.unnamed if each.rpartition(".")[0] == module]:
                    self.name(name)

    def _follow_call(self, path: str, node: ast.Call) -> None:
        name = getattr(node.args[0], "value", None) if node.args else None
        if isinstance(name, str) and not name.startswith("."):
            self.name(name)
        else:
            message = "this imports by a computed name; ship what it needs with --include"
            self.contents.report(path, message, line=node.lineno)

    def _follow(self, path: str) -> None:
        try:
            with open(path, "rb") as stream, warnings.catch_warnings(action="ignore"):
                tree = ast.parse(stream.read())
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            # Other engines' folders have broken files that nothing imports.
            is_error = self.contents.sources.dialect == "cellwright"
            message = f"its imports cannot be read: {getattr(error, 'msg', error)}"
            self.contents.report(path, message, is_error, getattr(error, "lineno", 0) or 0)
            return
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self.name(alias.name)
            elif isinstance(node, ast.ImportFrom):
                self._follow_from(path, node)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                name = os.path.basename(node.value)
                if not all(each.endswith(".py") for each in self.unnamed.get(name, ())):
                    self.pending += self.unnamed.pop(name)
            elif isinstance(node, ast.Call) and _is_import_call(node):
                self._follow_call(path, node)

    def add_all(self, extra: list[str]) -> None:
        for folder in filter(os.path.isdir, self.own):
            self.pending += self.contents.walk(folder)
        self.pending += extra
        done = set()
        while self.pending:
            path = self.pending.pop()
            if path not in done:
                done.add(path)
                self.contents.add(path)
                if path.endswith(".py"):
                    self._follow(path)
