"""Copies results and exceptions from a simulated client's interpreter to the test's.

Objects cannot pass between interpreters, so they cross as marshalled plain data. Both ends are this
process: nothing here ever reads bytes from outside.
"""

from __future__ import annotations

import builtins
import marshal

import cellwright

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SCALARS = (bool, int, float, complex, str, bytes)
_VECTORS = (cellwright.Vector2, cellwright.Vector3, cellwright.Vector4)
# No plain value has this in it, so it can mark a tuple as a vector.
_VECTOR_MARK = Ellipsis

_namespace: dict[str, Any] = {"cellwright": cellwright}


class Point(tuple[float, ...]):
    """A copied vector: a tuple that has `x`, `y` and `z`, and that also equals a list."""

    x = property(lambda self: self[0])
    y = property(lambda self: self[1])
    z = property(lambda self: self[2])
    w = property(lambda self: self[3])

    def __eq__(self, other: object) -> bool:
        return tuple(self) == (tuple(other) if isinstance(other, list) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__


def with_points(value: Any) -> Any:
    """The same plain data, with a Point for each vector."""
    if isinstance(value, _VECTORS):
        return Point(value)
    if type(value) is tuple and value and value[0] is _VECTOR_MARK:
        return Point(value[1:])
    if isinstance(value, dict):
        return {with_points(key): with_points(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return type(value)(with_points(item) for item in value)
    return value


def _plain(value: Any) -> Any:
    if value is None:
        return None
    for scalar in _SCALARS:
        if isinstance(value, scalar):
            return value if type(value) is scalar else scalar(value)
    if isinstance(value, _VECTORS):
        return (_VECTOR_MARK, *value)
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value)
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):
        return {_plain(key): _plain(value[key]) for key in value.keys()}
    if isinstance(value, tuple):
        return tuple(_plain(item) for item in value)
    if isinstance(value, (set, frozenset)):
        return {_plain(item) for item in value}
    if hasattr(type(value), "__iter__"):
        return [_plain(item) for item in value]
    return repr(value)


def describe(exception: BaseException) -> bytes:
    import traceback

    names = [each.__name__ for each in type(exception).__mro__]
    text = "".join(traceback.format_exception(exception)).rstrip()
    try:
        message = str(exception)
    except Exception:
        message = "<its text could not be made>"
    return marshal.dumps((names, message, text))


def rebuild(description: bytes) -> BaseException:
    """An exception with the same name and message, of the nearest class that exists here."""
    names, message, text = marshal.loads(description) if description else (["Exception"], "", "")
    found = (getattr(builtins, name, None) or getattr(cellwright, name, None) for name in names)
    base = next(each for each in found if isinstance(each, type))
    kind = type(names[0], (base,), {"__module__": base.__module__, "__str__": lambda _: message})
    exception: BaseException = base.__new__(kind)  # type: ignore[call-overload]
    exception.args = (message,)
    exception.add_note(text)
    return exception


def evaluate(expression: str) -> bytes:
    try:
        return marshal.dumps((True, _plain(eval(expression, _namespace))))
    except BaseException as exception:
        return marshal.dumps((False, describe(exception)))


def outcome_of(evaluated: bytes) -> Any:
    has_value, result = marshal.loads(evaluated)
    if not has_value:
        raise rebuild(result)
    return with_points(result)
