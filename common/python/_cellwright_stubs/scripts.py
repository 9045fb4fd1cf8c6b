"""Reading scripts without running them: for the names that they define, and for stock's stubs."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator


def parse(path: str) -> ast.Module:
    """A script that cannot be read counts as empty: `check` and mypy say what is wrong with it."""
    try:
        with open(path, "rb") as stream:
            return ast.parse(stream.read())
    except (SyntaxError, ValueError, OSError, RecursionError, MemoryError):
        return ast.Module([], [])


def files_under(folders: list[str]) -> list[str]:
    paths = {os.path.join(parent, name) for folder in folders
             for parent, _, names in os.walk(folder) for name in names
             if name.endswith(".py") and not name.startswith(".")}
    return sorted(filter(os.path.isfile, paths))


def _body_names(body: list[ast.stmt]) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            yield from (each.id for each in ast.walk(node)
                        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))


def _assigned_to_self(owner: ast.ClassDef) -> Iterator[str]:
    for node in ast.walk(owner):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if isinstance(node.value, ast.Name) and node.value.id == "self":
                yield node.attr


def defined_members(module: ast.Module) -> set[str]:
    """The methods and attributes that its classes give themselves."""
    classes = [each for each in module.body if isinstance(each, ast.ClassDef)]
    return {name for each in classes for name in (*_body_names(each.body), *_assigned_to_self(each))
            if not name.startswith("__")}


def _any(name: str) -> ast.stmt:
    return ast.parse(f"{name}: _Any").body[0]


def _is_internal(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and (node.module or "").startswith("cellwright.")


def _declared(node: ast.stmt, callbacks: set[str]) -> list[ast.stmt]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
        if node.name in callbacks:
            node.decorator_list.insert(0, ast.Name("_callback"))
    elif isinstance(node, ast.ImportFrom) and _is_internal(node):
        return [_any(each.asname or each.name) for each in node.names]
    elif isinstance(node, ast.Assign):
        values = getattr(node.value, "value", None)
        # A subclass may give a fraction where stock has a whole number, and a longer tuple.
        kind = {bool: "bool", str: "str"}.get(type(values), "_Any")
        return [ast.parse(f"{name}: {kind}").body[0] for name in _body_names([node])]
    elif not isinstance(node, ast.Import | ast.ImportFrom | ast.AnnAssign | ast.ClassDef):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return [node] if is_text else []
    return [node]


def stub_of(module: ast.Module, callbacks: set[str], known: set[str]) -> str:
    """Spoils `module`. `known` are the attributes that the engine and the definitions declare."""
    for owner in module.body:
        if isinstance(owner, ast.ClassDef):
            attributes = set(_assigned_to_self(owner)) - set(_body_names(owner.body)) - known
            owner.body = [each for node in owner.body for each in _declared(node, callbacks)]
            owner.body += map(_any, sorted(attributes))
    module.body = [each for node in module.body for each in _declared(node, set())]
    imports = ast.parse("from typing import Any as _Any\nfrom cellwright import _callback").body
    start = 1 if ast.get_docstring(module) else 0
    module.body[start:start] = imports
    return ast.unparse(module) + "\n"
