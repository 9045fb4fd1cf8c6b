"""What the loader does for a BigWorld or KBEngine folder."""

from __future__ import annotations

import os

from . import bigworld, lacking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from _cellwright_host.loader import EntityType, Loader

# In those engines too, Entity's own hides a later base class's attribute of these names.
_ENGINES_OWN = frozenset(
    """addProximity addTimer allClients base cancelController cell className client delTimer destroy
    direction entitiesInRange id isDestroyed moveToEntity moveToPoint otherClients position spaceID
    teleport writeToDB""".split()
)


def declared_names(entity_type: EntityType) -> set[str]:
    return {*entity_type.properties, *(method[0] for method in entity_type.methods)}


def _is_ours(base: type) -> bool:
    return base.__module__.partition(".")[0].lstrip("_").startswith("cellwright")


def unhide_mixins(owner: type) -> None:
    """In `class A(Entity, Mixin)`, our Entity's many further names must not hide the mixin's."""
    ours: set[str] = set()
    theirs: set[str] = set()
    for base in owner.__mro__[:-1]:
        if _is_ours(base):
            ours.update(vars(base))
            continue
        for name, value in list(vars(base).items()):
            is_hidden = name in ours and name not in theirs
            if is_hidden and name not in _ENGINES_OWN and not name.startswith("_"):
                setattr(owner, name, value)
        theirs.update(vars(base))


def fit(loader: Loader, entity_type: EntityType, owner: type) -> None:
    unhide_mixins(owner)
    if (loader.dialect, loader.role) == ("bigworld", "base"):
        bigworld.fit_base(owner)
    lacking.mark(owner, loader.dialect, loader.role, declared_names(entity_type))


def adapt_main(loader: Loader, main: ModuleType | None) -> ModuleType | None:
    if loader.dialect != "kbengine":
        is_server = loader.role != "client"
        return bigworld.adapt_personality(main, loader.role) if main and is_server else main
    from .kbengine import entry

    return entry.adapt(main, loader.role)


def report_lacking(loader: Loader, own_scripts: list[str]) -> None:
    """Looks at the role's folder, and at whatever else of the project it has imported."""
    from . import survey

    imported = survey.imported_from(os.path.join(os.path.abspath(loader.scripts), ""))
    scripts = sorted({os.path.abspath(each) for each in own_scripts + imported})
    declared = {name for each in loader.types for name in declared_names(each)}
    reported = {(os.path.abspath(file), line) for _, file, line, _ in loader.problems}
    for file, line, message in survey.survey(scripts, loader.dialect, loader.role, declared):
        if (file, line) not in reported:
            loader.report(file, line, message, is_error=False)
