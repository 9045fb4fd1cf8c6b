"""`cellwright generate stubs`: a folder for each role, since each has its own `cellwright`."""

from __future__ import annotations

import os
import re
from typing import Any

from _cellwright_host import importer, stock

from . import GAME, PARTS, SUBMODULES, read_api, scripts
from .members import Declarations
from .schema import World

MARK = "# Written by `cellwright generate stubs`, which replaces this file.\n"
# A type's own members replace the engine's, which mypy would take for mistakes.
LENIENCE = '# mypy: disable-error-code="assignment, misc, override"\n'
OTHER_MODULES = {
    "BigWorld.pyi": "from cellwright import *\n",
    "Math.pyi": "".join(f"from cellwright import Vector{n} as Vector{n}\n" for n in (2, 3, 4)),
    "KBEngine.pyi": "from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n",
}
CONFIGURATION = """\
[mypy]
python_version = 3.11
plugins = ../mypy_plugin.py
cache_dir = $MYPY_CONFIG_FILE_DIR/.mypy_cache
mypy_path = {path}
explicit_package_bases = True
check_untyped_defs = True
"""
_BY_TYPE = re.compile(r'(?s)@_by_type\n(def .*?""".*?"""\n)')


def _overloads(function: str, instances: dict[str, str]) -> str:
    """One form for each type's name, and the general one for classnames and variables."""
    forms = [function.replace("type: str", f"type: Literal[{name!r}]")
             .replace("-> Entity:", f"-> {instance}:") for name, instance in instances.items()]
    return "".join(f"@overload\n{form}" for form in [*forms, function]) if forms else function


def script_folders(world: World, role: str) -> list[str]:
    return importer.search_folders(role, world.dialect, world.scripts, world.folders[role])


def _files_of(world: World, role: str, folder: str) -> dict[str, str]:
    own_folders = script_folders(world, role)
    stock_files = scripts.files_under(stock.search_folders(world.stock, role))
    parsed = {path: scripts.parse(path) for path in scripts.files_under(own_folders) + stock_files}
    scripted = {name for module in parsed.values() for name in scripts.defined_members(module)}
    declarations = Declarations(world, role, scripted)
    engine = "\n".join(map(read_api, PARTS[role]))

    files = {f"cellwright/{name}.pyi": read_api(name) for name in SUBMODULES[role]} | OTHER_MODULES
    if role == "client":
        files["cellwright/client.pyi"] = read_api(GAME)
    files["cellwright/__init__.pyi"] = "\n".join([
        LENIENCE,
        _BY_TYPE.sub(lambda found: _overloads(found[1], declarations.instances), engine),
        declarations.text(),
    ])
    callbacks = set(re.findall(r"@_callback\n +def (\w+)", engine))
    known = set(re.findall(r"(?m)^    (\w+):", engine))
    known |= {name for each in world.types for name, _ in each.parts[role].properties}
    for path in stock_files:
        name = os.path.basename(path).removesuffix(".py")
        files["stock/__init__.pyi"] = ""
        files[f"stock/{name}.pyi"] = LENIENCE + scripts.stub_of(parsed[path], callbacks, known)
        if not any(os.path.exists(os.path.join(each, f"{name}.py")) for each in own_folders):
            files[f"{name}.pyi"] = f"from stock.{name} import *\n"

    tests = os.path.join(world.root, "tests")
    path_folders = [*own_folders, *[tests] * (role == "cell"), folder]
    relative = (os.path.relpath(os.path.realpath(each), os.path.realpath(folder))
                for each in path_folders)
    path = ", ".join(f"$MYPY_CONFIG_FILE_DIR/{each}" for each in relative)
    files["mypy.ini"] = CONFIGURATION.format(path=path)
    return {f"{role}/{name}": text for name, text in files.items()}


def _is_ours(path: str) -> bool:
    with open(path, "rb") as stream:
        return stream.readline(len(MARK) + 1).rstrip() == MARK.rstrip().encode()


def _replace_files(folder: str, files: dict[str, str]) -> None:
    """Touches only files that it wrote itself."""
    paths = {os.path.join(folder, name): MARK + text for name, text in files.items()}
    for path in paths:
        if os.path.exists(path) and not _is_ours(path):
            raise FileExistsError(0, "it was not written by this command, so it is kept", path)
    for role in PARTS:
        for inner in ("", "stock", "cellwright"):
            parent = os.path.join(folder, role, inner)
            for name in os.listdir(parent) if os.path.isdir(parent) else ():
                path = os.path.join(parent, name)
                if name.endswith(".pyi") and path not in paths and _is_ours(path):
                    os.remove(path)
    for path, text in paths.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8", errors="surrogateescape") as stream:
            stream.write(text)


def write(description: tuple[Any, ...], folder: str) -> str | None:
    """Returns why it failed, if it did."""
    world = World(description)
    try:
        with open(os.path.join(os.path.dirname(__file__), "mypy_plugin.py")) as stream:
            files = {"mypy_plugin.py": stream.read()}
        for role in PARTS:
            files |= _files_of(world, role, os.path.join(folder, role))
        _replace_files(folder, files)
    except OSError as error:
        return f"cannot write {error.filename or folder}: {error.strerror}"
    return None
