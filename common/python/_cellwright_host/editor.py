"""What a class tells a level editor, through its docstring and its `editor`, as plain data."""

import math
import re
from typing import Any

Hints = dict[str, Any]

# Every class has these already, or the editor sets them by itself.
COMMON_KEYS = ("classname", "origin", "spawnflags", "client_only", "targetname", "target",
               "killtarget")
PARTS = ("solid", "size", "color", "keys", "flags", "hidden")


def key_text(value: Any) -> str:
    """As a level would write it."""
    if isinstance(value, (bool, int)):
        return str(int(value))
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, (list, tuple)) or type(value).__name__.startswith("Vector"):
        return " ".join(map(key_text, value))
    return "" if value is None else str(value)


def _triple(value: Any, what: str) -> list[float]:
    numbers = list(value) if isinstance(value, (list, tuple)) else []
    are_finite = all(isinstance(each, (int, float)) and math.isfinite(each) for each in numbers)
    if len(numbers) != 3 or not are_finite:
        raise ValueError(f"{what} must be three numbers")
    return numbers


def _key(name: object, value: Any) -> list[str]:
    if not isinstance(name, str) or not re.fullmatch(r"\w+", name):
        raise ValueError(f"{name!r} cannot be the name of a key")
    has_help = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str)
    default, help = value if has_help else (value, "")
    kind = {bool: "integer", int: "integer", float: "float"}.get(type(default), "string")
    return [kind, key_text(default), help]


def _merge(hints: Hints, editor: Any) -> None:
    if not isinstance(editor, dict):
        raise ValueError("it must be a dict")
    for part in editor:
        if part not in PARTS:
            raise ValueError(f"it has no part {part!r}, only {', '.join(PARTS)}")
    if "solid" in editor:
        hints["solid"] = bool(editor["solid"])
    if "size" in editor:
        if len(editor["size"]) != 2:
            raise ValueError("size must be two corners")
        hints["size"] = [_triple(corner, "a corner of size") for corner in editor["size"]]
    if "color" in editor:
        hints["color"] = _triple(editor["color"], "color")
    for name, value in dict(editor.get("keys", {})).items():
        hints["keys"][name] = _key(name, value)
    for bit, label in dict(editor.get("flags", {})).items():
        if not isinstance(bit, int) or bit <= 0 or bit.bit_count() != 1:
            raise ValueError(f"the flag {bit!r} is not a power of two")
        hints["flags"][str(bit)] = str(label)
    hidden = editor.get("hidden", ())
    hints["hidden"] += hidden.split() if isinstance(hidden, str) else map(str, hidden)


def hints_of(kind: type) -> Hints:
    hints: Hints = {"doc": "", "keys": {}, "flags": {}, "hidden": [], "defaults": {}}
    for base in reversed(kind.__mro__[:-1]):
        body = vars(base)
        if base.__module__ != "cellwright" and (doc := str(body.get("__doc__") or "").strip()):
            hints["doc"] = doc.splitlines()[0]
        # A plain value in a class's body is the default of the property with its name.
        for name, value in body.items():
            if isinstance(value, (int, float, str, bytes, list, tuple)):
                hints["defaults"][name] = key_text(value)
        try:
            _merge(hints, body.get("editor", {}))
        except (TypeError, ValueError) as error:
            hints["fault"] = str(error)
    return hints
