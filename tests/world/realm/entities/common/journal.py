"""What has happened in this interpreter, in order."""

from typing import Any

entries: list[tuple[Any, ...]] = []


def take() -> list[tuple[Any, ...]]:
    taken, entries[:] = entries[:], []
    return taken


def notes(*names: str) -> Any:
    """Gives a class these callbacks, each of which notes that it ran."""

    def note(name: str) -> Any:
        return lambda self, *arguments: entries.append((self.className, name, *arguments))

    def add(owner: type) -> type:
        for name in names:
            setattr(owner, name, note(name))
        return owner

    return add
