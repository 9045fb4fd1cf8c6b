"""The part of a role's stub that comes from the world's definitions.

Each type gets a class of its own members, which mypy_plugin.py gives to its script's class. A
checker without that plugin finds every type's members on `Entity`, through `_Declared`.
"""

from __future__ import annotations

import keyword
import os
from collections.abc import Iterable

from _cellwright_host.importer import RESERVED_NAMES

from .schema import DataType, EntityType, Method, World

Members = dict[str, str]  # a name, and the line that declares it

# A member may be called `int` or `list`, and would hide the plain name from those after it.
PLAIN_TYPES = {
    "int": "builtins.int",
    "float": "builtins.float",
    "text": "builtins.str",
    "bytes": "builtins.bytes",
    "dict": "builtins.dict[Any, Any]",
    "list": "builtins.list[Any]",
    "tuple": "builtins.tuple[Any, ...]",
    "any": "Any",
}
# The attributes through which each role calls the others.
REMOTES = {
    "cell": {"client": "client", "ownClient": "client", "allClients": "client",
             "otherClients": "client", "base": "base"},
    "base": {"client": "client", "cell": "cell"},
    "client": {"cell": "cell", "base": "base"},
}


def is_usable(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def class_text(name: str, base: str, members: Members) -> str:
    body = [line for member, line in members.items() if is_usable(member)] or ["..."]
    return f"class {name}({base}):\n" + "".join(f"    {line}\n" for line in body)


def merged(groups: Iterable[Members]) -> Members:
    """Where types disagree, a method may be called in each way, and a property is anything."""
    variants: dict[str, dict[str, None]] = {}
    for members in groups:
        for name, line in members.items():
            variants.setdefault(name, {})[line] = None
    result = {}
    for name, lines in variants.items():
        if len(lines) == 1:
            [result[name]] = lines
        elif all(line.startswith("def ") for line in lines):
            result[name] = "\n    ".join(f"@overload\n    {line}" for line in lines)
        else:
            result[name] = f"{name}: Any"
    return result


class Declarations:
    def __init__(self, world: World, role: str, scripted: set[str]) -> None:
        self.world, self.role = world, role
        self.instances: dict[str, str] = {}  # by type, the class of its entities
        self._imports: dict[str, None] = {}
        self._classes: dict[str, str] = {}
        self._records: dict[str, str] = {}
        self._properties: list[Members] = []
        self._remotes: dict[str, list[Members]] = {each: [] for each in REMOTES[role].values()}
        for entity_type in world.types:
            if entity_type.parts[role].exists and is_usable(entity_type.name):
                self.instances[entity_type.name] = self._declare(entity_type, "")
        declared = merged(self._properties)
        self._add_class("_Declared", "", declared)
        others = sorted(scripted - set(declared))
        self._add_class("_Scripted", "", {name: f"{name}: Any" for name in others})
        for other, groups in self._remotes.items():
            self._add_class(f"_Any{other.title()}", self._remote_base(other), merged(groups))

    def text(self) -> str:
        # The scripts import this module too. The condition tells mypy where to break that cycle.
        imports = "\n    ".join(["if TYPE_CHECKING:", *(self._imports or ["pass"])])
        return "\n".join([imports, "", *self._classes.values()])

    def _add_class(self, name: str, base: str, members: Members) -> None:
        self._classes[name] = class_text(name, base, members)

    def _reads_as(self, data_type: DataType, is_item: bool = False) -> str:
        kind, name, element, _, allows_none = data_type
        if kind == "vector":
            text = name
        elif kind == "record":
            text = self._record(data_type)
        elif kind == "array":
            text = f"builtins.list[{self._reads_as(element, True)}]"
        elif kind == "fixed array":
            text = f"builtins.tuple[{self._reads_as(element, True)}, ...]"
        elif kind == "mailbox":
            text = "builtins.int | Any" if self.role == "client" else "Any"
        else:
            text = PLAIN_TYPES[kind]
        # A list has one type for what goes in and what comes out, and these two take plain values.
        is_loose = is_item and kind in ("vector", "record")
        return text + (" | Any" if is_loose else " | None" if allows_none else "")

    def _takes(self, data_type: DataType) -> str:
        kind, _, element, _, allows_none = data_type
        if kind == "vector":
            return "_Point"
        if kind == "record":
            return "Mapping[builtins.str, Any]" + " | None" * allows_none
        if kind in ("array", "fixed array"):
            return f"Sequence[{self._takes(element)}]"
        return self._reads_as(data_type)

    def _attribute(self, name: str, data_type: DataType) -> str:
        if data_type[0] in ("vector", "record", "fixed array"):
            return f"{name}: _Field[{self._reads_as(data_type)}, {self._takes(data_type)}]"
        return f"{name}: {self._reads_as(data_type)}"

    def _record(self, data_type: DataType) -> str:
        _, alias, _, fields, _ = data_type
        key = repr(fields)
        if key not in self._records:
            name = f"_{alias if alias.isidentifier() else 'Record'}_{len(self._records) + 1}"
            self._records[key] = name
            members = {field: self._attribute(field, kind)
                       for field, kind in fields if not hasattr(dict, field)}
            for method, signature in (
                ("__getitem__", "(self, key: Literal[{0!r}]) -> {1}"),
                ("__setitem__", "(self, key: Literal[{0!r}], value: {2}) -> None"),
            ):
                forms = [signature.format(field, self._reads_as(kind), self._takes(kind))
                         for field, kind in fields]
                # The last is for a key that is only known when the script runs.
                forms.append(signature.replace("Literal[{0!r}]", "builtins.str")
                             .format("", "Any", "Any"))
                members |= merged({method: f"def {method}{form}: ..."} for form in forms)
            self._add_class(name, "builtins.dict[builtins.str, Any]", members)
        return self._records[key]

    def _handler(self, method: Method) -> str:
        name, arguments, is_exposed, _ = method
        parameters = ["callerID: builtins.int"] * (is_exposed and self.role == "cell")
        parameters += [f"arg{number}: {self._reads_as(kind)}"
                       for number, (_, kind) in enumerate(arguments, 1)]
        return f"def {name}({', '.join(['self', *parameters, '/'])}) -> Any: ..."

    def _call(self, method: Method, is_awaitable: bool) -> str:
        name, arguments, _, has_results = method
        names = [each or "" for each, _ in arguments]
        is_named = all(is_usable(each) and each != "self" for each in names)
        if not is_named or len(set(names)) < len(names):
            is_named, names = False, [f"arg{number + 1}" for number in range(len(names))]
        parameters = [f"{each}: {self._takes(kind)}" for each, (_, kind) in zip(names, arguments)]
        parameters += [] if is_named else ["/"]
        if is_awaitable and "timeout" not in names:
            parameters.append("*, timeout: builtins.float = ...")
        result = "None" if not is_awaitable else "Future" if has_results else "Any"
        return f"def {name}({', '.join(['self', *parameters])}) -> {result}: ..."

    def _remote_base(self, other: str) -> str:
        return "" if "client" in (self.role, other) else "Mailbox"

    def _remote(self, entity_type: EntityType, other: str, is_component: bool) -> str:
        name = f"_{entity_type.name}_{'Slot' * is_component}{other.title()}"
        if name not in self._classes:
            is_mailbox = bool(self._remote_base(other))
            members = {method[0]: self._call(method, is_mailbox)
                       for method in entity_type.parts[other].methods
                       if self.role != "client" or method[2]}
            for slot, kind in entity_type.components:
                members[slot] = f"{slot}: {self._remote(kind, other, True)}"
            self._add_class(name, "" if is_component else self._remote_base(other), members)
            if not is_component:
                self._remotes[other].append(members)
        return name

    def _module_of(self, name: str, is_stock: bool, package: str) -> str | None:
        """The module that has this type's script, if there is one."""
        folder = self.world.folders[self.role]
        if is_stock and self.world.stock:
            folder, package = os.path.join(self.world.stock, self.role), "stock."
        elif package:
            folder = os.path.join(folder, "components")
        if name in RESERVED_NAMES or not os.path.isfile(os.path.join(folder, f"{name}.py")):
            return None
        return package + name

    def _import(self, module: str) -> str:
        alias = f"_{module.replace('.', '_')}_Script"
        self._imports[f"from {module} import {module.rpartition('.')[2]} as {alias}"] = None
        return alias

    def _declare(self, entity_type: EntityType, package: str) -> str:
        """Returns the class of its instances. `package` is "components." for a component."""
        part, name = entity_type.parts[self.role], entity_type.name
        members = {each: self._attribute(each, kind) for each, kind in part.properties}
        for slot, component in entity_type.components:
            instance = self._declare(component, "components.")
            members[slot] = f"{slot}: _Field[{instance}, Mapping[builtins.str, Any]]"
        if self.role == "client" and "model" in members:
            members["model"] = "model: Any"  # a script may put its own object there
        if not package:
            self._properties.append(dict(members))
        for attribute, other in REMOTES[self.role].items():
            # `| Any` stands for None, so that a player's script need not test for it at each call.
            remote = self._remote(entity_type, other, bool(package))
            members[attribute] = f"{attribute}: {remote}" + " | Any" * ("Clients" not in attribute)
        if self.world.dialect == "cellwright":
            members |= {method[0]: self._handler(method) for method in part.methods}

        lineage = entity_type.lineage
        if lineage[0][1]:
            lineage = [(name, False), *lineage]  # the world may have a script for a stock type
        modules = [module for each in lineage if (module := self._module_of(*each, package))]
        own = modules.pop(0) if modules and modules[0].rpartition(".")[2] == name else None
        if own:  # the loader adds a stock parent's class to a script's, but no other
            modules = [each for each in modules if each.startswith("stock.")]
        base = self._import(modules[0]) if modules else "EntityComponent" if package else "Entity"
        members_class = f"_{(own or package + name).replace('.', '_')}_Members"
        self._add_class(members_class, base, members)
        return self._import(own) if own else members_class
