"""What the two parts of a stored entity ask of each other."""

from __future__ import annotations

from _cellwright_host import role, scheduler, shared

from .state import new_ticket, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .state import Entity

QUESTION, ANSWER = "storage question", "storage answer"
# In a cluster the other part's process may fail, or both the question and its answer be repeated.
PATIENCE_SECONDS = 60

# Each takes the function to answer with, and then the question's arguments.
services: dict[str, Callable[..., None]] = {}


def entity(id: int) -> Entity:
    """This role's part of it, or None."""
    engine: Any = role.native
    return engine.entities.get(id)


def is_apart() -> bool:
    """Whether it is in another process, whose writes reach the store in their own time."""
    engine: Any = role.native
    return engine._hostOf(0) is not None


def ask(service: str, arguments: tuple[object, ...], done: Callable[[bool | None], object]) -> None:
    """The first argument is the entity's id."""
    id: Any = arguments[0]
    ticket = new_ticket()
    state.awaited_from_other_role[ticket] = done
    if not shared.send(QUESTION, (service, ticket, arguments), about=id):
        on_answer((ticket, None))
    elif is_apart():
        scheduler.after(PATIENCE_SECONDS, lambda: on_answer((ticket, None)))


def on_question(question: tuple[str, int, tuple[object, ...]]) -> None:
    service, ticket, arguments = question
    asker = shared.sender
    services[service](lambda ok: shared.send(ANSWER, (ticket, ok), to=asker), *arguments)


def on_answer(answer: tuple[int, bool | None]) -> None:
    ticket, ok = answer
    if done := state.awaited_from_other_role.pop(ticket, None):
        done(ok)
