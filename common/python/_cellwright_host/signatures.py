"""How many positional arguments a handler takes, and whether a call runs it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ANY_NUMBER = sys.maxsize
_HAS_STAR_ARGS = 0x04  # inspect.CO_VARARGS, without the cost of importing it
_YIELDS = 0x20 | 0x200  # CO_GENERATOR and CO_ASYNC_GENERATOR
_IS_ASYNC = 0x80  # CO_COROUTINE
_MAX_DECORATORS = 100


def argument_range(handler: Any, is_in_class: bool) -> tuple[int, int]:
    """The least and the most, without `self`. `handler` is as its class holds it: unbound.

    The most is -1 for a method that has no parameter even for `self`.
    """
    bound = int(is_in_class)
    if isinstance(handler, (staticmethod, classmethod)):
        handler, bound = handler.__func__, int(isinstance(handler, classmethod))
    elif hasattr(handler, "__self__") and hasattr(handler, "__func__"):
        handler, bound = handler.__func__, 1
    if not hasattr(handler, "__code__"):
        return _inspected_range(handler, bound if hasattr(handler, "__get__") else 0)
    for _ in range(_MAX_DECORATORS):
        wrapped = getattr(handler, "__wrapped__", None)
        if not (handler.__code__.co_flags & _HAS_STAR_ARGS and hasattr(wrapped, "__code__")):
            break
        handler = wrapped
    code = handler.__code__
    least = max(code.co_argcount - len(handler.__defaults__ or ()) - bound, 0)
    return least, ANY_NUMBER if code.co_flags & _HAS_STAR_ARGS else code.co_argcount - bound


def _inspected_range(handler: Any, bound: int) -> tuple[int, int]:
    import inspect

    try:
        parameters = inspect.signature(handler).parameters.values()
    except (TypeError, ValueError):
        return 0, ANY_NUMBER
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    least = max(sum(each.default is each.empty for each in positional) - bound, 0)
    takes_any = any(each.kind == each.VAR_POSITIONAL for each in parameters)
    return least, ANY_NUMBER if takes_any else len(positional) - bound


def most_arguments(handler: Any, is_in_class: bool) -> int:
    return max(argument_range(handler, is_in_class)[1], 0)


def _has_flag(handler: Any, flags: int) -> bool:
    return type(handler) is type(_has_flag) and bool(handler.__code__.co_flags & flags)


def yields(handler: Any) -> bool:
    """Whether calling it only makes a generator."""
    return _has_flag(handler, _YIELDS)


def is_async(handler: Any) -> bool:
    return _has_flag(handler, _IS_ASYNC)
