"""Keeping what test files import from the world in step with each Sim's fresh modules."""

import ast
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from _cellwright_host import importer

# A compiled import statement, and the globals of the module that it is in.
Import = tuple[CodeType, dict[str, Any]]


def _names_in(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    if isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        return [statement.module]
    return []


def _imports_in(module: ModuleType, folder: str, seen: set[str]) -> Iterator[Import]:
    file = module.__file__ or ""
    for statement in ast.parse(Path(file).read_bytes(), file).body:
        names = _names_in(statement)
        for name in names:
            helper = getattr(sys.modules.get(name), "__file__", None) or ""
            is_beside = helper.startswith(folder) and helper.endswith(".py")
            if is_beside and name not in seen and not importer.belongs_to_world(name):
                seen.add(name)
                yield from _imports_in(sys.modules[name], folder, seen)
        if any(map(importer.belongs_to_world, names)):
            yield compile(ast.Module([statement], []), file, "exec"), vars(module)


def of_world(test_file: ModuleType) -> list[Import]:
    """Its top-level imports of the world's modules, and those of the helpers beside it."""
    folder = os.path.join(Path(test_file.__file__ or "").parent.resolve(), "")
    return list(_imports_in(test_file, folder, set()))


def repeat(imports: list[Import]) -> None:
    for code, namespace in imports:
        exec(code, namespace)
