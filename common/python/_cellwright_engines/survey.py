"""Finding where a project's scripts use a name of their engine that we lack."""

import ast
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module

from . import lacking

_MODULES = ("BigWorld", "KBEngine")


def parse(script: str) -> ast.Module | None:
    """None for a file that does not compile, which `check` reports already."""
    try:
        with open(script, "rb") as stream, warnings.catch_warnings(action="ignore"):
            return ast.parse(stream.read())
    except (SyntaxError, ValueError, OSError, RecursionError, MemoryError):
        return None


def module_uses(tree: ast.Module) -> Iterator[tuple[int, str, str]]:
    """The line, the engine's module and the name of each use."""
    aliases = {name: name for name in _MODULES}
    assigned = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            aliases.update((a.asname or a.name, a.name) for a in node.names if a.name in _MODULES)
        elif isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            assigned.add(node.attr)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in _MODULES:
            yield from ((a.lineno, node.module, a.name) for a in node.names if a.name != "*")
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            if node.value.id in aliases and node.attr not in assigned:
                yield node.lineno, aliases[node.value.id], node.attr


class Survey:
    def __init__(self, engine: str, role: str, declared: set[str]) -> None:
        self.role = role
        self.methods, self.attributes, self.callbacks = (
            {k: why for k, why in table.get((engine, role), {}).items() if k not in declared}
            for table in (lacking.METHODS, lacking.ATTRIBUTES, lacking.CALLBACKS)
        )

    def allow_own_functions(self, tree: ast.Module) -> None:
        for node in ast.walk(tree):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self.methods.pop(node.name, None)
                self.attributes.pop(node.name, None)

    def uses(self, tree: ast.Module) -> Iterator[tuple[int, str]]:
        for line, module, name in module_uses(tree):
            if not hasattr(import_module(module), name):
                why = lacking.FUNCTIONS.get(name, "")
                yield line, lacking.explain(f"{module}.{name}", why, self.role)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                is_own = isinstance(node.value, ast.Name) and node.value.id == "self"
                reason = self.methods.get(node.attr)
                reason = self.attributes.get(node.attr, reason) if is_own else reason
                if reason is not None:
                    yield node.lineno, lacking.explain(f"Entity.{node.attr}", reason, self.role)
            elif isinstance(node, ast.FunctionDef) and node.name in self.callbacks:
                what = f"the callback {node.name}"
                yield node.lineno, lacking.explain(what, self.callbacks[node.name], self.role)


def imported_from(folder: str) -> list[str]:
    files = (getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values()))
    return [file for file in files if isinstance(file, str) and file.startswith(folder)]


def survey(
    scripts: list[str], engine: str, role: str, declared: set[str]
) -> list[tuple[str, int, str]]:
    """The file, the line and what is lacking. `declared` has the definitions' own names."""
    trees = {script: tree for script in scripts if (tree := parse(script))}
    surveyor = Survey(engine, role, declared)
    for tree in trees.values():
        surveyor.allow_own_functions(tree)
    return sorted({(file, *use) for file, tree in trees.items() for use in surveyor.uses(tree)})
