"""What the two parts of a stored entity ask of each other."""

from __future__ import annotations

from _cellwright_host import role, shared

from .state import new_ticket, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .state import Entity

QUESTION, ANSWER = "storage question", "storage answer"

# Each takes the function to answer with, and then the question's arguments.
services: dict[str, Callable[..., None]] = {}


def entity(id: int) -> Entity:
    """This role's part of it, or None."""
    engine: Any = role.native
    return engine.entities.get(id)


def ask(service: str, arguments: tuple[object, ...], done: Callable[[bool | None], object]) -> None:
    ticket = new_ticket()
    state.awaited_from_other_role[ticket] = done
    if not shared.send(QUESTION, (service, ticket, arguments)):
        on_answer((ticket, None))


def on_question(question: tuple[str, int, tuple[object, ...]]) -> None:
    service, ticket, arguments = question
    services[service](lambda ok: shared.send(ANSWER, (ticket, ok)), *arguments)


def on_answer(answer: tuple[int, bool | None]) -> None:
    ticket, ok = answer
    state.awaited_from_other_role.pop(ticket)(ok)
