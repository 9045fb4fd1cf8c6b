"""Prints docs/api.md, from the same files as the stubs."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field

from . import read_api

# Each file of `api/`, and its section's title.
SECTIONS = {
    "shared": "Every role",
    "server": "Cell and base",
    "cell": "Cell",
    "base": "Base",
    "client": "Client",
    "accounts": "cellwright.accounts",
    "console": "cellwright.console",
    "debug": "cellwright.debug",
    "testing": "cellwright.testing",
    "game": "cellwright.client",
}
TITLES = {"_Main": "main.py", "_ServerMain": "main.py", "_ServerEntity": "Entity",
          "_Vector": "any vector"}
INTRODUCTION = """\
# API reference

Every public name of the `cellwright` module, for each role, and of its submodules. The
[stubs](tools.md) have the same text, and the types. A role has the names of each section that
includes it: {contents}.

A *callback* is a method that you define and the engine calls. It may leave out trailing parameters,
as may a function given as `callback=`. On a client, `set_<property>(old)`,
`setNested_<property>(path, old)` and `setSlice_<property>(path, old)` are
[callbacks](client-scripts.md) too.

This page is generated. Edit `common/python/_cellwright_stubs/api/`, and then run
`PYTHONPATH=common/python python3 -B -m _cellwright_stubs.reference > docs/api.md`.
"""


@dataclass
class Entry:
    name: str
    node: ast.stmt
    meaning: str
    page: str
    members: list[Entry] = field(default_factory=list)

    @property
    def decorators(self) -> list[str]:
        return [ast.unparse(each) for each in getattr(self.node, "decorator_list", ())]


def _name_of(node: ast.stmt) -> str:
    if isinstance(node, ast.AnnAssign | ast.Assign):
        return ast.unparse(node.target if isinstance(node, ast.AnnAssign) else node.targets[0])
    return getattr(node, "name", "")


def _entries(body: list[ast.stmt], pages: dict[int, str]) -> list[Entry]:
    entries = []
    for node, following in zip(body, [*body[1:], None]):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            meaning = ast.get_docstring(node) or ""
        else:
            is_text = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            meaning = getattr(following, "value").value if is_text else ""
        page = next((each for line, each in reversed(pages.items()) if line < node.lineno), "")
        members = _entries(node.body, pages) if isinstance(node, ast.ClassDef) else []
        if (name := _name_of(node)) and (members or not name.startswith("_")):
            entries.append(Entry(name, node, meaning, page, members))
    return entries


def entries_in(source: str) -> list[Entry]:
    """Its public names, and the private classes that have public members. A comment that is a
    page's name stands for those after it."""
    pages = {number: found[1] for number, line in enumerate(source.splitlines(), 1)
             if (found := re.fullmatch(r" *# (\S+\.md)", line))}
    return [each for each in _entries(ast.parse(source).body, pages) if each.page]


def entries_of(file: str) -> list[Entry]:
    return entries_in(read_api(file))


def _parameters(function: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return "(" + re.sub(r"^self(, |$)|, /", "", ast.unparse(function.args)) + ")"


def _row(entry: Entry) -> str:
    node, text, note = entry.node, entry.name, ""
    if "property" in entry.decorators:
        note = " (read-only)"
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        text = "await " * isinstance(node, ast.AsyncFunctionDef) + text + _parameters(node)
        note = " (callback)" * ("_callback" in entry.decorators)
    elif isinstance(node, ast.ClassDef):
        makers = [each for each in node.body
                  if isinstance(each, ast.FunctionDef) and each.name == "__init__"]
        bases = [name for each in node.bases if (name := ast.unparse(each)).isalpha()]
        text += _parameters(makers[0]) if makers else ""
        note = f" (derives from `{'`, `'.join(bases)}`)" if bases else " (class)"
    topic = entry.page.removesuffix(".md")
    return f"| `{text}`{note} | {entry.meaning} | [{topic}]({entry.page}) |"


def _table(entries: list[Entry]) -> list[str]:
    return ["| Name | Meaning | See |", "|---|---|---|", *map(_row, entries), ""]


def _anchor(title: str) -> str:
    return title.lower().replace(".", "").replace(" ", "-")


def page() -> str:
    contents = ",\n".join(f"[{title}](#{_anchor(title)})" for title in SECTIONS.values())
    lines = [INTRODUCTION.format(contents=contents)]
    for file, title in SECTIONS.items():
        entries = entries_of(file)
        lines += [f"## {title}", "", *_table([each for each in entries if each.name[0] != "_"])]
        for owner in (each for each in entries if each.members):
            lines += [f"### {title}: {TITLES.get(owner.name, owner.name.lstrip('_'))}", ""]
            lines += [owner.meaning, ""] * bool(owner.name[0] == "_" and owner.meaning)
            lines += _table(owner.members)
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
