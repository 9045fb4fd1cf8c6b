"""Passing the engine's callbacks to an entity and its components.

The engine calls a class's attribute "@name", if there is one, in place of `name`. Components and
adaptors step in there, so that a script's own calls of its methods stay as they were written.
"""

from __future__ import annotations

from _cellwright_host.signatures import most_arguments
from cellwright.tasks import adopt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    Step = tuple[Any, ...]  # a function, and its arguments

SLOTS = "@slots"  # a class's components, as their descriptors
_TRAP_CALLBACKS = ("onEnterTrap", "onLeaveTrap")


def intercept(owner: type, name: str, handler: Callable[..., object]) -> None:
    setattr(owner, f"@{name}", handler)


def components_of(entity: Any) -> list[Any]:
    return [slot.__get__(entity) for slot in getattr(type(entity), SLOTS, ())]


def is_handled(owner: type, name: str) -> bool:
    """Whether the class, or one of its components, has this callback."""
    classes = [owner, *(slot.kind for slot in getattr(owner, SLOTS, ()))]
    return any(getattr(each, name, None) is not None for each in classes)


def call(target: Any, name: str, *arguments: object) -> Any:
    """Calls a callback, if the target has it, with as many arguments as it takes."""
    if getattr(type(target), name, None) is None:
        return None
    handler = getattr(target, name)
    count = most_arguments(handler, False) if arguments else 0
    if name in _TRAP_CALLBACKS and count < len(arguments):
        arguments = arguments[:2] + arguments[3:]  # BigWorld's take no height
    owner = target._owner if hasattr(type(target), "_slot") else target
    return adopt(handler(*arguments[:count]), owner)


def run_all(steps: Iterable[Step]) -> list[Any]:
    """One that raises does not stop the rest. What they raised is raised at the end."""
    results, errors = [], []
    for function, *arguments in steps:
        try:
            results.append(function(*arguments))
        except Exception as error:
            errors.append(error)
    if errors:
        raise errors[0] if len(errors) == 1 else ExceptionGroup("several callbacks raised", errors)
    return results


def tell(entity: Any, name: str, *arguments: object) -> Any:
    """Calls the entity's callback and then its components', and gives the entity's result."""
    if not (components := components_of(entity)):
        return call(entity, name, *arguments)
    was_alive = not entity.isDestroyed

    def pass_on(component: Any) -> None:
        is_declared = hasattr(type(entity), f"{component._slot}.{name}")
        if not is_declared and not (was_alive and entity.isDestroyed):
            call(component, name, *arguments)

    steps: list[Step] = [(call, entity, name, *arguments)]
    return run_all(steps + [(pass_on, each) for each in components])[0]


def deliver(entity: Any, name: str, *arguments: object) -> Any:
    """Calls a callback as the engine does."""
    handler = getattr(entity, f"@{name}", None)
    return adopt(handler(*arguments), entity) if handler else call(entity, name, *arguments)
