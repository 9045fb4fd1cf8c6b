"""Finding the objects that `implementedBy` names."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

Function = Callable[[Any], Any]


def load(name: str, type_name: str, is_streamed: bool) -> tuple[Function, Function]:
    """Two functions: from the script's object to what is stored, and back."""
    module_name, _, attribute = name.rpartition(".")
    try:
        converter = getattr(import_module(module_name), attribute)
        if isinstance(converter, type):
            converter = converter()
        return _streaming(converter) if is_streamed else _through_dict(converter)
    except (ImportError, AttributeError, ValueError) as error:
        message = f"{type_name} is implemented by {name}, which cannot be used: {error}"
        raise ImportError(message) from error


def _streaming(converter: Any) -> tuple[Function, Function]:
    create = converter.createFromStream
    default = getattr(converter, "defaultValue", None)

    def from_stream(stream: bytes) -> Any:
        return default() if default and not stream else create(stream)

    return converter.addToStream, from_stream


def _through_dict(converter: Any) -> tuple[Function, Function]:
    to_dict = converter.getDictFromObj
    is_own = getattr(converter, "isSameType", lambda value: not isinstance(value, Mapping))

    def to_plain(value: Any) -> Any:
        return to_dict(value) if is_own(value) else value

    return to_plain, converter.createObjFromDict
