"""Rewriting definition files with only what clients see, in the same order as on the server."""

from __future__ import annotations

import os
from collections import defaultdict
from functools import cache
from xml.sax.saxutils import escape

from .sources import Definition, Element, EntityType, Member, Sources

_MEMBER_SECTIONS = ("Properties", "ClientMethods", "CellMethods", "BaseMethods")
_WHOLE_SECTIONS = ("Parent", "Volatile", "LoDLevels", "DetailLevels", "ClientName", "Classnames")
_STORAGE_TAGS = ("Persistent", "Identifier", "Index", "Indexed", "Unique", "DatabaseLength",
                 "RenamedFrom", "Editable", "Editor")
_HIDDEN = [Element("Type", "UINT8", []), Element("Flags", "CELL_PRIVATE", [])]


def _xml(element: Element, indent: str = "") -> str:
    text = f" {escape(element.text)} " if element.text else ""
    if element.children:
        inner = "".join(_xml(child, indent + "    ") for child in element.children)
        text = f"{text.rstrip()}\n{inner}{indent}"
    tag = element.name
    return f"{indent}<{tag}>{text}</{tag}>\n" if text else f"{indent}<{tag}/>\n"


def _classnames(definition: Definition) -> set[str]:
    text = definition.root.child("Classnames").text
    return {definition.name.lower(), *text.replace(",", " ").lower().split()}


def _choose_types(sources: Sources, player: str) -> list[EntityType]:
    """Those that clients see, and those without which the rest would be read differently."""
    stock = [each for each in sources.definitions
             if sources.stock_root and sources.name_in_pack(each.path).startswith("defs/stock/")]
    stock_names = set().union(*map(_classnames, stock))
    names = {player} | {each.client_name for each in sources.types if each.parts[0]}
    for each in sources.types:
        can_be_played = each.parts[2] and any(file.visible for file in each.definition.family)
        hides_stock = _classnames(each.definition) & stock_names
        if each.parts[0] or each.is_stock or can_be_played or hides_stock:
            names |= {each.name, each.client_name}
            names |= {file.name for file in each.definition.family if not file.has_file}
    return [each for each in sources.types if each.name in names]


class Filter:
    def __init__(self, sources: Sources, player: str) -> None:
        self.sources = sources
        self.types = _choose_types(sources, player)
        self.type_names = {each.name for each in self.types}
        # A file also keeps the name of what a relative shows: the first mention of a name gives
        # the member its place, and the last may hide it.
        self.kept: dict[Definition, set[Member]] = defaultdict(set)
        self.kept_slots: dict[Definition, set[str]] = defaultdict(set)
        self.client_only: set[Definition] = set()  # all their properties live on clients
        self.is_needed = cache(self._is_needed)
        for each in self.types:
            self._keep(each.definition, each.parts[0] and not any(each.parts[1:]))
        stock_list = sources.lists.get(f"{sources.stock_root}/defs/stock/entities.xml")
        self.stock_names = [each.name for each in stock_list.children] if stock_list else []
        for file in sources.definitions:  # a replaced stock type still gives its classnames
            if file.name in self.stock_names and file.path.endswith(f"/stock/{file.name}.def"):
                self._keep(file, False)

    def _keep(self, definition: Definition, is_client_only: bool, has_slots: bool = True) -> None:
        family = definition.family
        members = set().union(*(file.visible for file in family))
        slots = [slot for file in family for slot in file.slots] if has_slots else []
        slot_names = {name for name, _, is_seen in slots if is_seen or is_client_only}
        for file in family:
            self.kept[file] |= members
            self.kept_slots[file] |= slot_names
        if is_client_only:
            self.client_only |= family
        for name, component, _ in slots:
            if name in slot_names:
                self._keep(component, is_client_only, has_slots=False)

    def _members(self, file: Definition, section: Element) -> list[Element]:
        members = []
        for member in section.children:
            key, is_property = (section.name, member.name), section.name == "Properties"
            if key in file.visible or (is_property and file in self.client_only):
                tags = [tag for tag in member.children if tag.name not in _STORAGE_TAGS]
                members.append(member._replace(children=tags))
            elif key in self.kept[file]:
                members.append(member._replace(children=_HIDDEN) if is_property else member)
        return members

    def _is_needed(self, interface: Definition) -> bool:
        return bool(self.filtered(interface).children)

    def _section(self, file: Definition, section: Element) -> Element | None:
        if section.name in _WHOLE_SECTIONS:
            return section
        if section.name in _MEMBER_SECTIONS:
            children = self._members(file, section)
        elif section.name in ("Implements", "Interfaces"):
            names = {each.name for each in file.interfaces if self.is_needed(each)}
            names |= {f"stock/{name}" for name in names}
            children = [each for each in section.children if each.text in names]
        elif section.name == "Components":
            children = [each for each in section.children if each.name in self.kept_slots[file]]
        elif section.name == "ofEntity":
            hosts = [section.text, *(each.text or each.name for each in section.children)]
            children = [Element(host, "", []) for host in hosts if host in self.type_names]
        else:
            return None
        return Element(section.name, "", children) if children else None

    def filtered(self, file: Definition) -> Element:
        names = dict.fromkeys(section.name for section in file.root.children)
        sections = (self._section(file, file.root.child(name)) for name in names)
        return Element("root", "", [section for section in sections if section])

    def _type_list(self, names: list[str], is_stock: bool) -> str:
        """It states each type's parts, which the server's scripts would otherwise decide."""
        sources = self.sources
        parts = {each.name: each.parts for each in self.types if each.is_stock == is_stock}
        root = "root" if sources.dialect == "cellwright" else f'root engine="{sources.dialect}"'
        lines = [f"<{root}" + ' ownMembersFirst="true"' * sources.puts_own_members_first + ">"]
        for name in names:
            stated = zip(("hasClient", "hasCell", "hasBase"), parts.get(name, ()))
            attributes = "".join(f' {key}="{str(bool(has)).lower()}"' for key, has in stated)
            lines.append(f"    <{name}{attributes}/>")
        return "\n".join([*lines, "</root>\n"])

    def _used_aliases(self, roots: list[Element]) -> dict[str, Element]:
        files = {path: root for path, root in self.sources.lists.items()
                 if os.path.basename(path) not in ("entities.xml", "components.xml")}
        unused = defaultdict(list)
        for root in files.values():
            for alias in root.children:
                unused[alias.name].append(alias)
        pending = list(roots)
        while pending:
            for element in pending.pop().walk():
                pending += unused.pop(element.text, [])
        return {
            path: Element("root", "", [each for each in root.children if each.name not in unused])
            for path, root in files.items()
        }

    def files(self) -> dict[str, Element]:
        """By their paths in the world, all but the lists of types."""
        interfaces = {each for file in self.sources.definitions for each in file.interfaces}
        parents = {file.parent for file in self.kept}
        roots = {file.path: self.filtered(file) for file in list(self.kept) if file.has_file
                 if file not in interfaces or file in parents or self.is_needed(file)}
        roots |= self._used_aliases(list(roots.values()))
        path = os.path.join(self.sources.scripts, "components.xml")
        if path in self.sources.lists:
            names = {name for slots in self.kept_slots.values() for name in slots}
            listed = [each for each in self.sources.lists[path].walk() if not each.children]
            roots[path] = Element("root", "", [each for each in listed if each.name in names])
        return roots

    def write(self) -> tuple[dict[str, str], set[str]]:
        """The text of each file by its name in the pack, and the converters that they name."""
        sources, roots = self.sources, self.files()
        texts = {sources.name_in_pack(path): _xml(root) for path, root in roots.items()}
        is_foreign = sources.dialect != "cellwright"
        folder = sources.name_in_pack(sources.scripts) if is_foreign else "defs"
        own = [each.name for each in self.types if not each.is_stock]
        texts[os.path.normpath(f"{folder}/entities.xml")] = self._type_list(own, False)
        if sources.stock_root:
            texts["defs/stock/entities.xml"] = self._type_list(self.stock_names, True)
        elements = (element for root in roots.values() for element in root.walk())
        return texts, {each.text for each in elements if each.name == "implementedBy"}
