"""The table of routes, and their requests and responses."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl

import cellwright
from cellwright.console import profiling, server

MAX_DEPTH = 64


class BadRequest(Exception):
    """Answered with status 400 and the message."""


def plain(value: Any, depth: int = MAX_DEPTH, within: tuple[int, ...] = ()) -> Any:
    """Any script value as something that JSON can hold."""
    if value is None or isinstance(value, (bool, int, str)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, cellwright.Entity):
        return {"id": value.id, "type": value.className}
    if depth == 0 or id(value) in within:
        return "..."
    within += (id(value),)
    if isinstance(value, Mapping):
        return {str(key): plain(each, depth - 1, within) for key, each in value.items()}
    vectors = cellwright.Vector2, cellwright.Vector3, cellwright.Vector4
    if isinstance(value, (list, tuple, set, frozenset, *vectors)):
        return [plain(each, depth - 1, within) for each in value]
    return repr(value)


@dataclass
class Request:
    """It may be answered at once, or on a later tick."""

    id: int
    path: str
    query: dict[str, str]
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError) as error:
            raise BadRequest(f"the body is not JSON: {error}") from None

    def respond(self, body: bytes, content_type: str, status: int = 200) -> None:
        server.listener.respond(self.id, status, content_type, body)

    def respond_json(self, value: object, status: int = 200) -> None:
        self.respond(json.dumps(plain(value)).encode() + b"\n", "application/json", status)


Route = Callable[[Request], None]
_routes: dict[str, dict[str, Route]] = {}


def route(method: str, path: str) -> Callable[[Route], Route]:
    """One that changes anything must not be a GET."""

    def add(function: Route) -> Route:
        _routes.setdefault(path, {})[method] = function
        return function

    return add


def attach(functions: dict[str, object]) -> None:
    server.listener = SimpleNamespace(**functions)


@profiling.unmeasured
def handle(number: int, method: str, path: bytes, query: bytes, body: bytes) -> None:
    request = Request(number, path.decode(errors="replace"),
                      dict(parse_qsl(query.decode(errors="replace"))), body)
    methods = _routes.get(request.path, {})
    if method not in methods:
        problem = f"this path takes {' or '.join(methods)}" if methods else "not found"
        request.respond_json({"ok": False, "error": problem}, 405 if methods else 404)
        return
    try:
        methods[method](request)
    except BadRequest as error:
        request.respond_json({"ok": False, "error": str(error)}, 400)
