"""Turning an operator's words into a command's arguments, by its parameters' annotations."""

import ast
import inspect
import math
import typing
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from . import world
from .commands import CommandError

HIDDEN = "***"


@dataclass(frozen=True)
class Kind:
    read: Callable[[str], object]
    choices: Callable[[], Iterable[str]] = tuple
    is_secret: bool = False


class SecretNeeded(CommandError):
    """The console asks for it, without showing what is typed, and tries again."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name.upper()} is missing")
        self.name = name


def _read_whole(word: str) -> int:
    try:
        return int(word)
    except ValueError:
        raise CommandError(f"{word!r} is not a whole number") from None


def _read_number(word: str) -> float:
    try:
        if math.isfinite(number := float(word)):
            return number
    except ValueError:
        pass
    raise CommandError(f"{word!r} is not a number")


def _read_switch(word: str) -> bool:
    if word.lower() not in ("true", "on", "yes", "1", "false", "off", "no", "0"):
        raise CommandError(f"{word!r} is neither true nor false")
    return word.lower() in ("true", "on", "yes", "1")


def _read_literal(word: str) -> object:
    """A number, a list and the like if it is written as one, and otherwise text."""
    if word in ("true", "false"):
        return word == "true"
    try:
        return ast.literal_eval(word)
    except (ValueError, TypeError, SyntaxError, OverflowError, MemoryError, RecursionError):
        return word


_TEXT = Kind(str)
_PLAIN: dict[object, Kind] = {
    int: Kind(_read_whole),
    float: Kind(_read_number),
    bool: Kind(_read_switch, lambda: ("true", "false")),
    object: Kind(_read_literal),
}

Player = Annotated[Any, Kind(world.find_player, world.players)]
PlayerName = Annotated[str, Kind(str, world.players)]
Entity = Annotated[Any, Kind(world.find_entity, world.players)]
Class = Annotated[str, Kind(world.find_class, world.class_names)]
Secret = Annotated[str, Kind(str, is_secret=True)]


def _kind_of(annotation: object) -> Kind:
    """Looks inside `Annotated` and `X | None`."""
    for each in (annotation, *typing.get_args(annotation)):
        for detail in getattr(each, "__metadata__", ()):
            if isinstance(detail, Kind):
                return detail
        if isinstance(each, type) and each in _PLAIN:
            return _PLAIN[each]
    return _TEXT


def _is_secret(parameter: inspect.Parameter) -> bool:
    return _kind_of(parameter.annotation).is_secret


def _label(parameter: inspect.Parameter) -> str:
    return parameter.name.rstrip("_").upper()


class Signature:
    def __init__(self, function: Callable[..., object]) -> None:
        self.name = function.__name__
        self.parameters = list(inspect.signature(function, eval_str=True).parameters.values())
        self.positional = [each for each in self.parameters if each.kind <= each.VAR_POSITIONAL]
        self.named = {each.name: each for each in self.parameters if each.kind == each.KEYWORD_ONLY}
        self.others = next((p for p in self.parameters if p.kind == p.VAR_KEYWORD), None)

    def usage(self) -> str:
        words = [self.name]
        for each in self.parameters:
            word = _label(each)
            if each.kind == each.VAR_POSITIONAL:
                word = f"[{word}...]"
            elif each.kind == each.VAR_KEYWORD:
                word = "[NAME=VALUE...]"
            elif each.kind == each.KEYWORD_ONLY:
                word = f"{each.name}=VALUE"
            words.append(word if each.default is each.empty else f"[{word}]")
        return " ".join(words)

    def has_secret(self) -> bool:
        return any(map(_is_secret, self.parameters))

    def shown(self, words: Sequence[str]) -> list[str]:
        """For the log. Nothing from the first secret on is shown, in case of a missing quote."""
        if not self.has_secret():
            return list(words)
        places = (i for i, each in enumerate(self.positional) if _is_secret(each))
        return [*words[:next(places, 0)], HIDDEN]

    def _at(self, index: int) -> inspect.Parameter | None:
        if index < len(self.positional):
            return self.positional[index]
        return next((each for each in self.positional if each.kind == each.VAR_POSITIONAL), None)

    def choices(self, index: int) -> Iterable[str]:
        parameter = self._at(index)
        return _kind_of(parameter.annotation).choices() if parameter else ()

    def _called(self, name: str) -> inspect.Parameter | None:
        """What takes NAME=VALUE. Python keeps from `**others` a name that has a place."""
        if name in self.named or not self.others:
            return self.named.get(name)
        placed = (each for each in self.positional if each.kind == each.POSITIONAL_OR_KEYWORD)
        return next((each for each in placed if each.name == name), self.others)

    def bind(self, words: Sequence[str]) -> tuple[list[object], dict[str, object]]:
        values: list[object] = []
        keywords: dict[str, object] = {}
        for word in words:
            name, has_value, text = word.partition("=")
            if has_value and name.isidentifier() and (named := self._called(name)):
                keywords[name] = _kind_of(named.annotation).read(text)
            elif parameter := self._at(len(values)):
                values.append(_kind_of(parameter.annotation).read(word))
            else:
                raise CommandError(f"too many words; usage: {self.usage()}")
        for each in self.positional[:len(values)]:
            if each.name in keywords and self._called(each.name) is each:
                raise CommandError(f"{_label(each)} is given twice")
        unnamed = [each for name, each in self.named.items() if name not in keywords]
        for each in self.positional[len(values):] + unnamed:
            if each.default is each.empty and each.kind != each.VAR_POSITIONAL:
                if _is_secret(each) and each not in unnamed:
                    raise SecretNeeded(each.name)
                raise CommandError(f"{_label(each)} is missing; usage: {self.usage()}")
        return values, keywords
