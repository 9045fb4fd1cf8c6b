"""The classnames that classes declare in Python. Those of .def files are the schema's."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .loader import EntityType

# Of the scripts that were last loaded. The first maps classnames, in lower case, to types' names.
declared: dict[bytes, str] = {}
declared_by: dict[str, list[str]] = {}
types: list[EntityType] = []
class_of: dict[str, type] = {}
_default_of: dict[str, str] = {}


def find(classname: bytes) -> str | None:
    return declared.get(classname.lower())


def default_for(type_name: str) -> str:
    return _default_of.get(type_name, type_name)


def _key(classname: str) -> bytes:
    return classname.encode(errors="replace").lower()


def _owners() -> dict[bytes, EntityType]:
    owners = {_key(name): each for each in types for name in each.classnames}
    owners.update((_key(each.name), each) for each in types if not each.is_stock)
    return owners


def _claim(claimant: EntityType, classname: str, owner: EntityType | None) -> str | None:
    """Says why not, if the type cannot have the classname."""
    rival = declared.get(_key(classname), owner.name if owner and not owner.is_stock else None)
    if rival not in (None, claimant.name):
        return f"the classname {classname} already means the type {rival}"
    if owner and not owner.has_part:
        return f"clients would still make each {classname} a {owner.name}; {_advice(claimant)}"
    declared[_key(classname)] = claimant.name
    declared_by.setdefault(claimant.name, []).append(classname)
    _default_of.setdefault(claimant.name, classname)
    return None


def _advice(entity_type: EntityType) -> str:
    return f"list the classname in <Classnames> in {entity_type.name}.def"


def register(
    role: str, loaded: list[EntityType], classes: list[type | None]
) -> Iterator[tuple[EntityType, str]]:
    """Yields what is wrong."""
    declared.clear()
    declared_by.clear()
    class_of.clear()
    _default_of.clear()
    types[:] = loaded
    class_of.update((each.name, found) for each, found in zip(types, classes) if found)
    _default_of.update((each.name, each.classnames[0]) for each in types if each.classnames)
    owners = _owners()
    for each, found in zip(types, classes):
        names = vars(found).get("classnames", ()) if found else ()  # which are not inherited
        names = names.split() if isinstance(names, str) else names
        if not isinstance(names, (tuple, list)) or not all(isinstance(n, str) for n in names):
            yield each, 'classnames must be a tuple of strings, such as ("func_door",)'
            continue
        for name in names:
            owner = owners.get(_key(name))
            if owner is each or (owner and each.is_stock):
                continue
            if role == "cell" and (fault := _claim(each, name, owner)):
                yield each, fault
            elif role == "client" and each.is_client_only:
                yield each, f"the server cannot see that {name} is this type; {_advice(each)}"
