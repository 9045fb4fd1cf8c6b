"""A world's definition files, as server/cli/pack_sources.c describes them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

Member = tuple[str, str]  # a section's tag, and a name in it


class Element(NamedTuple):
    name: str
    text: str
    children: list[Element]

    @staticmethod
    def of(fields: Any) -> Element:
        return Element(fields[0], fields[1], [Element.of(child) for child in fields[2]])

    def child(self, name: str) -> Element:
        """The first, which alone the loader reads, or else an empty one."""
        return next((each for each in self.children if each.name == name), Element(name, "", []))

    def walk(self) -> Iterator[Element]:
        yield self
        for child in self.children:
            yield from child.walk()


class Definition:
    parent: Definition | None
    interfaces: list[Definition]
    slots: list[tuple[str, Definition, bool]]  # and whether the component has a client part

    def __init__(self, name: str, path: str, root: Any, visible: list[Member]) -> None:
        self.name, self.path = name, os.path.abspath(path)
        self.root, self.visible = Element.of(root), set(visible)

    @property
    def has_file(self) -> bool:
        """A type that takes a stock name needs none."""
        return self.path.endswith(".def")

    @cached_property
    def family(self) -> set[Definition]:
        """Itself, and every file that it inherits members from."""
        bases = self.interfaces + ([self.parent] if self.parent else [])
        return {self}.union(*(base.family for base in bases))


class EntityType(NamedTuple):
    name: str
    definition: Definition
    is_stock: bool
    parts: tuple[bool, bool, bool]  # client, cell and base
    client_name: str


class Sources:
    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.dialect: str = fields[0]
        self.puts_own_members_first: bool = fields[1]
        self.root, self.scripts, self.client = (os.path.abspath(str(each)) for each in fields[2:5])
        self.stock_scripts: str | None = fields[5] and os.path.abspath(fields[5])
        by_key = {each[0]: Definition(*each[1:5]) for each in fields[6]}
        for key, *_, parent, interfaces, slots in fields[6]:
            by_key[key].parent = by_key.get(parent)
            by_key[key].interfaces = [by_key[each] for each in interfaces]
            by_key[key].slots = [(name, by_key[each], is_seen) for name, each, is_seen in slots]
        self.definitions = list(by_key.values())
        self.types = [EntityType(each[0], by_key[each[1]], *each[2:]) for each in fields[7]]
        self.lists = {os.path.abspath(path): Element.of(root) for path, root in fields[8]}

    @property
    def stock_root(self) -> str | None:
        """The folder that holds defs/stock and entities/stock."""
        return self.stock_scripts and os.path.dirname(os.path.dirname(self.stock_scripts))

    def name_in_pack(self, path: str) -> str:
        for folder in ("defs/stock", "entities/stock"):
            if self.stock_root and is_inside(path, os.path.join(self.stock_root, folder)):
                return os.path.relpath(path, self.stock_root)
        return os.path.relpath(path, self.root)


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
