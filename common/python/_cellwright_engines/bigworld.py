"""Those of BigWorld's server names that are not our own."""

from __future__ import annotations

import sys

import cellwright
from _cellwright_host.signatures import most_arguments
from cellwright import callbacks, tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

_DEFAULT_SPACE = 1


def createBaseLocally(type: str, *arguments: Any, **properties: Any) -> Any:
    """The arguments are dicts of properties, of which the first counts most."""
    merged = {key: value for each in reversed(arguments) for key, value in each.items()}
    return cellwright.createEntity(type, merged | properties)


def createBaseAnywhere(type: str, *arguments: Any, **properties: Any) -> None:
    """The last argument may be a callback, which gets the entity."""
    has_callback = bool(arguments) and callable(arguments[-1])
    entity = createBaseLocally(type, *arguments[:len(arguments) - has_callback], **properties)
    if has_callback:
        tasks.adopt(arguments[-1](entity))


def base_names() -> dict[str, object]:
    return {
        "createBase": createBaseLocally,
        "createBaseLocally": createBaseLocally,
        "createBaseAnywhere": createBaseAnywhere,
        "createBaseFromDB": cellwright.loadEntity,
        "createBaseFromDBID": cellwright.createEntityFromDBID,
        "lookUpBaseByDBID": cellwright.lookUpEntityByDBID,
    }


def createInDefaultSpace(entity: Any) -> None:
    entity.cellData["spaceID"] = _DEFAULT_SPACE
    entity.createCellEntity()


def _enable(proxy: Any) -> None:
    names = "onClientEnabled", "onEntitiesEnabled"
    callbacks.run_all((callbacks.tell, proxy, name) for name in names)


def fit_base(owner: type) -> None:
    methods = {
        "createInNewSpace": cellwright.Entity.createCellEntityInNewSpace,
        "createInDefaultSpace": createInDefaultSpace,
    }
    for name, method in methods.items():
        if not hasattr(owner, name):
            setattr(owner, name, method)
    if callbacks.is_handled(owner, "onEntitiesEnabled"):
        callbacks.intercept(owner, "onClientEnabled", _enable)


def adapt_personality(script: ModuleType, role: str) -> ModuleType:
    """A module with the script's names, in which each of our hooks first runs BigWorld's."""

    def hook(name: str, *arguments: object) -> None:
        if function := getattr(script, name, None):
            tasks.adopt(function(*arguments[:most_arguments(function, False)]), None)

    def after(own: str, *steps: tuple[Any, ...]) -> Callable[..., object]:
        def run(*arguments: object) -> None:
            callbacks.run_all((hook, *step) for step in (*steps, (own, *arguments)))

        return run

    ready = ("onBaseAppReady", True) if role == "base" else ("onCellAppReady", False)
    shutting = [("onBaseAppShutDown", state) for state in range(3) if role == "base"]
    main = type(sys)(script.__name__)
    vars(main).update(
        __getattr__=lambda name: getattr(script, name),
        onStart=after("onStart", ("onInit", False), ready),
        onReload=after("onReload", ("onInit", True)),
        onStop=after("onStop", *shutting, ("onFini",)),
    )
    return main
