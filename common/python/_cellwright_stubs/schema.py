"""The definitions, as server/cli/generate_stubs.c describes them."""

from __future__ import annotations

from typing import Any

ROLES = ("client", "cell", "base")  # in the order of cw_role

# Its kind, its name, its element or None, its fields, and whether it may be None.
DataType = tuple[str, str, Any, list[tuple[str, Any]], bool]
# Its name, its arguments, whether it is exposed, and whether it returns values.
Method = tuple[str, list[tuple[str | None, DataType]], bool, bool]


class Part:
    """What an entity type has in one role."""

    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.exists: bool = fields[0]
        self.properties: list[tuple[str, DataType]] = fields[1]
        self.methods: list[Method] = fields[2]


class EntityType:
    def __init__(self, fields: tuple[Any, ...]) -> None:
        # Its name and its ancestors', each with whether it is stock's.
        self.lineage: list[tuple[str, bool]] = fields[0]
        self.parts = dict(zip(ROLES, map(Part, fields[1])))
        self.components = [(slot, EntityType(kind)) for slot, kind in fields[2]]
        self.name = self.lineage[0][0]


class World:
    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.root: str = fields[0]
        self.dialect: str = fields[1]
        self.scripts: str = fields[2]
        self.folders: dict[str, str] = dict(zip(ROLES, fields[3]))
        self.stock: str | None = fields[4]
        self.types = [EntityType(each) for each in fields[5]]
